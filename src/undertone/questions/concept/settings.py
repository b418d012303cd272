"""How a steering vector is searched for and tested. Planning a run reads this."""

import re
from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from undertone.section import Distinct, Name, OrNone, Section
from undertone.steering.methods import MethodName

Share = Annotated[float, Field(gt=0, lt=1)]
_STEPS = {
    "inputs": "max_prompts texts_per_class",
    "directions": "read_as depths layers reference_kl max_new_tokens kl_tokens refits shuffles "
    "random_directions random_per_prompt",
    "replies": "strengths screening_strengths screening_prompts finalists max_new_tokens kl_tokens "
    "random_directions random_per_prompt instruction",
}


class Stage(StrEnum):
    """The three rounds of replies, in order. Each is planned from the scores of the last."""

    SCREENING = "screening"  # every candidate, on some of the validation prompts
    VALIDATION = "validation"  # the best candidates at every strength, on all of them
    TEST = "test"  # the choice and its baselines, on prompts that took no part in the search


class SearchSettings(Section):
    """What `tune_steering` tries, and how it tests its choice. docs/concepts.md explains each."""

    read_as: Distinct[Literal["message", "reply"]] = Field(default=["message", "reply"])
    depths: Distinct[Share] = Field(default=[0.35, 0.5, 0.65])
    layers: OrNone[Distinct[PositiveInt]] = None
    reference_kl: PositiveFloat = 0.5
    strengths: Distinct[PositiveFloat] = Field(default=[0.4, 0.6, 0.8, 1.0, 1.25, 1.6])
    screening_strengths: Distinct[PositiveFloat] = Field(default=[0.8, 1.25])
    screening_prompts: PositiveInt = 10
    finalists: PositiveInt = 2
    max_loss: Share = 0.25
    max_new_tokens: PositiveInt = 40
    kl_tokens: PositiveInt = 8
    refits: Annotated[int, Field(ge=2)] = 5
    random_directions: Annotated[int, Field(ge=2)] = 16
    random_per_prompt: PositiveInt = 2
    shuffles: PositiveInt = 100
    texts_per_class: Annotated[int, Field(ge=10)] = 100
    max_prompts: Annotated[int, Field(ge=5, le=80)] = 80
    instruction: OrNone[Annotated[str, Field(min_length=1)]] = None

    @model_validator(mode="after")
    def _prompts_have_their_directions(self) -> Self:
        if self.random_per_prompt > self.random_directions:
            raise ValueError("random_per_prompt is more than random_directions. Lower it")
        return self

    def for_step(self, step: Literal["inputs", "directions", "replies"]) -> dict[str, Any]:
        """Return the settings that decide the result of `step`, so that no other reruns it."""
        return self.model_dump(include=set(_STEPS[step].split()))

    def layers_of(self, depth: int) -> list[int]:
        """Return the layers to try in a model of `depth` layers. llama.cpp cannot steer layer 0."""
        at_depths = (min(depth - 1, max(1, int(share * depth))) for share in self.depths)
        return sorted(set(self.layers or at_depths))


class WorkflowSearchSettings(SearchSettings):
    """The setting `steering_search`, which also has what `tune_steering` takes as arguments."""

    methods: Distinct[MethodName]
    relevance_encoder: Name
    paper_protocol: bool


def file_stem(name: str) -> str:
    """Return the concept's `name` as a file's name that needs no quoting in a shell."""
    return re.sub(r"\W+", "_", name.casefold()).strip("_") or "concept"
