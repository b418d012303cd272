"""The empathy study's settings. presets/base.yaml explains each."""

from typing import Annotated

from pydantic import Field, PositiveInt, field_validator

from undertone.models.settings import Role
from undertone.section import Distinct, Name, Section


class ProbeSettings(Section):
    folds: Annotated[int, Field(ge=2)]
    control_length: bool


class PromptSettings(Section):
    emotional: PositiveInt
    neutral: Annotated[int, Field(ge=1, le=10)]
    min_words: PositiveInt


class SteeringSettings(Section):
    alphas: Distinct[float]
    max_new_tokens: PositiveInt

    @field_validator("alphas")
    @classmethod
    def _has_a_baseline_and_a_dose(cls, alphas: list[float]) -> list[float]:
        if 0 not in alphas or len(alphas) < 2:
            raise ValueError("must hold 0, the baseline, and at least one other strength")
        return alphas


class EmpathySettings(Section):
    models: Distinct[Name]
    judges: Distinct[Name]
    surface_encoders: Distinct[Name]
    items_per_level: Annotated[int, Field(ge=10)]
    probes: ProbeSettings
    shuffles: PositiveInt
    prompts: PromptSettings
    steering: SteeringSettings

    def roles(self) -> list[Role]:
        return [
            Role("models", "language", self.models, local=True),
            Role("judges", "language", self.judges),
            Role("surface_encoders", "embedding", self.surface_encoders),
        ]
