"""The light rater: linear models that score the dimensions which a small model cannot judge.

They read the text's cues, and the model's answers to the questions that it can answer. They are
fitted to model-labelled training tweets, where their levels are calibrated too.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import logit

from undertone.annotation.sici.features import text_cues
from undertone.annotation.sici.rubric import load_rubrics
from undertone.errors import InputError
from undertone.inputs.items.stance import DIMENSIONS
from undertone.models.catalogue import Model
from undertone.resources import PACKAGE

FILES = "annotation/sici/light_raters/*.yaml"
ASKED = ("visibility", "scope", "ambiguity", "polarity_gap")  # all that flan-t5-base can answer
# No cue tells a polarity gap, so that stays the model's own answer, on the calibrated scale.
LEARNED = tuple(name for name in DIMENSIONS if name != "polarity_gap")
LEVEL_EDGES = (0, 0.5, 1.5, 2.5, 3.5, 4)
LEAST_PROBABILITY = 1e-4  # keeps an answer's logit finite


@dataclass(frozen=True)
class LightRater:
    """The weights that turn one model's answers, and the text's cues, into the seven scores.

    Attributes:
        model: The id of the model whose answers it was fitted to.
        questions: The checksum of the questions that they answered.
        weights: For each dimension, the weights of its features.
        edges: For each dimension, the weighted sums that get the scores in `LEVEL_EDGES`.
    """

    model: str
    questions: int
    weights: Mapping[str, Mapping[str, float]]
    edges: Mapping[str, list[float]]

    def score(self, items: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
        """Score items from 0 to 4 on the seven dimensions, given the model's answers in that order.

        A score is NaN if an answer that it reads is.
        """
        features, scores = light_features(items, answers), {}
        for name in DIMENSIONS:
            weights = pd.Series(self.weights[name])
            sums = features[weights.index].to_numpy() @ weights.to_numpy()
            scores[name] = np.interp(sums, self.edges[name], LEVEL_EDGES)
        return pd.DataFrame(scores)

    def save(self, path: Path) -> None:
        """Write it in the form of the files in light_raters/."""
        header = "# Fitted by the target stance_light_rater, to model-labelled training tweets.\n"
        path.write_text(header + yaml.safe_dump(vars(self), sort_keys=False), encoding="utf-8")


def light_features(items: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """Put the items' cues beside the logits of the model's answers about them."""
    shares = (answers.drop(columns="status") / 4).clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    logits = logit(shares).add_suffix("_answer").reset_index(drop=True)
    return text_cues(items).reset_index(drop=True).join(logits)


def asked_of(model: Model) -> tuple[str, ...]:
    """Name the dimensions on which the light rater reads this model's answers."""
    return DIMENSIONS if model.entailment else ASKED


def questions_checksum(model: Model) -> int:
    """Compute a checksum of the rubric's questions that the model is asked."""
    rubrics = load_rubrics(model)
    asked = [rubrics[name] for name in asked_of(model)]
    return zlib.crc32(repr([(r.hypothesis or r.yes_no, r.yes_means) for r in asked]).encode())


def load_light_rater(model: Model) -> LightRater:
    """Find the shipped light rater that was fitted to this model's answers to today's rubric."""
    files = sorted(PACKAGE.glob(FILES))
    fitted = [LightRater(**yaml.safe_load(path.read_bytes())) for path in files]
    light = next((light for light in fitted if light.model == model.id), None)
    if light is None or model.rates_by != "yes_no":
        raise InputError(
            f"No light rater has been fitted to '{model.name}'. There are some for "
            f"{', '.join(other.model for other in fitted)}, asked yes or no. Rate with that, or "
            "without the light rater."
        )
    if light.questions != questions_checksum(model):
        raise InputError(
            "The rubric has changed since the light rater was fitted. Fit it again with the target "
            "stance_light_rater (docs/stance.md), or rate without it."
        )
    return light
