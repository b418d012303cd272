"""Reads the rubric of SICI's seven dimensions, as one kind of model is asked it."""

from undertone.annotation.rating import Rubric
from undertone.models.catalogue import Model
from undertone.resources import load_prompts


def load_rubrics(model: Model) -> dict[str, Rubric]:
    """Give each dimension's rubric. An entailment model's has the keys under `entailment` too."""
    rubrics = {}
    for name, fields in load_prompts("annotation/sici/rubric.yaml").items():
        shared = {key: value for key, value in fields.items() if key != "entailment"}
        rubrics[name] = Rubric(**shared | (fields["entailment"] if model.entailment else {}))
    return rubrics
