"""What is asked about a concept, and how its vector is searched for. Planning a run reads this."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from undertone.models.catalogue import Model
from undertone.resources import load_prompts
from undertone.section import Distinct, Name, OrNone, Section
from undertone.steering.methods import MethodName, layer_at

T = TypeVar("T")
Share = Annotated[float, Field(gt=0, lt=1)]
# The settings that each stage reads. A change to any other does not rerun it.
_READ_BY = {
    "texts": "max_prompts texts_per_class",
    "directions": "read_as depths layers reference_kl max_new_tokens kl_tokens refits shuffles "
    "random_directions random_per_prompt",
    "replies": "strengths screening_strengths screening_prompts finalists max_new_tokens kl_tokens "
    "random_directions random_per_prompt instruction depths layers practice_prompts",
    "side_effects": "side_effect_prompts side_effect_tokens",
}


@dataclass(frozen=True)
class Concept:
    """What the user calls a concept, how they describe it, and whether they want less of it.

    For less, the high and low texts change places and every score is turned round. All that follows
    then treats the concept's absence as it would any concept.
    """

    name: str
    description: str | None = None
    suppress: bool = False

    @property
    def aim(self) -> str:
        """What a gain is a gain in."""
        return f"the absence of {self.name}" if self.suppress else self.name

    @property
    def title(self) -> str:
        """What its run and its vector's files are named after."""
        return f"less {self.name}" if self.suppress else self.name

    def fill(self, template: str) -> str:
        """Put the name and the description into a template."""
        return template.format(name=self.name, description=self.description or "").strip()

    def instruction(self) -> str:
        """Write the system prompt that asks for the concept, or for none of it."""
        wording = load_prompts("questions/concept/prompts/system.yaml")
        return self.fill(wording["suppressing" if self.suppress else "baseline"])


class Round(StrEnum):
    """The kinds of round, in order. Each round's replies are planned from the last one's scores."""

    SCREENING = "screening"  # every candidate, on some of the validation prompts
    REFINING = "refining"  # samples from the best, on practice prompts, which then train it
    VALIDATION = "validation"  # the best candidates at every strength, on all validation prompts
    TEST = "test"  # the choice and its baselines, on prompts that took no part in the search

    @classmethod
    def of(cls, stage: str) -> Self:
        """Find the kind of one of `SearchSettings.stages`."""
        return cls(stage.partition("_")[0])

    def judge_among(self, judges: Sequence[T]) -> T:
        """Pick its judge. The last tests, so that the search cannot have exploited its faults."""
        return judges[-1 if self == Round.TEST else 0]


class Condition(StrEnum):
    """How a reply was made. A reply that was damaged on purpose has its `Damage`'s name instead."""

    UNSTEERED = "unsteered"
    VECTOR = "vector"
    UNTRAINED = "best untrained vector"
    REFIT = "refitted vector"
    RANDOM = "random direction"
    PROMPT = "system prompt"
    BOTH = "system prompt and vector"


class SearchSettings(Section):
    """What the search tries, and how it tests its choice. presets/base.yaml has the defaults."""

    read_as: Distinct[Literal["message", "reply"]]
    depths: Distinct[Share]
    layers: OrNone[Distinct[PositiveInt]]
    reference_kl: PositiveFloat
    strengths: Distinct[PositiveFloat]
    screening_strengths: Distinct[PositiveFloat]
    screening_prompts: PositiveInt
    refinements: Annotated[int, Field(ge=0, le=20)]
    practice_prompts: PositiveInt
    finalists: PositiveInt
    search_by_score: bool
    max_loss: Share
    max_new_tokens: PositiveInt
    kl_tokens: PositiveInt
    refits: Annotated[int, Field(ge=2)]
    random_directions: Annotated[int, Field(ge=2)]
    random_per_prompt: PositiveInt
    shuffles: PositiveInt
    texts_per_class: Annotated[int, Field(ge=10)]
    side_effect_prompts: Annotated[int, Field(ge=5)]
    side_effect_tokens: PositiveInt
    sentiment: OrNone[str]
    max_prompts: Annotated[int, Field(ge=5, le=80)]
    instruction: OrNone[Annotated[str, Field(min_length=1)]]

    @model_validator(mode="after")
    def _prompts_have_their_directions(self) -> Self:
        if self.random_per_prompt > self.random_directions:
            raise ValueError("random_per_prompt is more than random_directions. Lower it")
        return self

    def read_by(self, stage: str) -> dict[str, Any]:
        """Give the settings that decide a stage's result, for its rule's `params`."""
        return self.model_dump(include=set(_READ_BY[stage].split()))

    def stages(self, is_given: bool = False) -> list[str]:
        """Name the rounds, in order. A vector that the user has given is not refined."""
        refining = (f"{Round.REFINING}_{n + 1}" for n in range(0 if is_given else self.refinements))
        return [Round.SCREENING.value, *refining, Round.VALIDATION.value, Round.TEST.value]

    def is_by_score(self, stage: str) -> bool:
        """Say whether a user's own score, if they have one, takes the judge's place in a round."""
        return self.search_by_score or stage == Round.TEST

    def layers_of(self, depth: int) -> list[int]:
        """List the layers to try in a model of `depth` layers."""
        return sorted(set(self.layers or (layer_at(share, depth) for share in self.depths)))

    def span_of(self, depth: int) -> list[int]:
        """List the layers of a trained vector: all from the first that is tried to the last."""
        layers = self.layers_of(depth)
        return list(range(layers[0], layers[-1] + 1))


class WorkflowSearchSettings(SearchSettings):
    """The setting `steering_search`, which also has what `tune_steering` takes as arguments."""

    methods: Distinct[MethodName]
    relevance_encoder: Name


def needs_encoder(judge: Model) -> bool:
    """Say whether a judge is too small to rate relevance, as its yes follows a reply's tone."""
    return judge.rates_by != "scale"  # before it is loaded, its size may not be known


def file_stem(name: str) -> str:
    """Turn a concept's name into a file's name that needs no quoting in a shell."""
    return re.sub(r"\W+", "_", name.casefold()).strip("_") or "concept"
