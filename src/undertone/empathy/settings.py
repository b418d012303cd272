"""The empathy study's settings. presets/base.yaml explains each."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from undertone.models.catalogue import Role
from undertone.section import Distinct, Name, Section, SizeOrAll
from undertone.study import StudySettings

CLASSIFIER = "classifier"  # its name among the instruments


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
    random_directions: PositiveInt
    random_alphas: list[float]

    @field_validator("alphas")
    @classmethod
    def _has_a_baseline_and_a_dose(cls, alphas: list[float]) -> list[float]:
        if 0 not in alphas or max(alphas) <= 0:
            raise ValueError("must hold 0, the baseline, and a strength above it")
        return alphas


class AblationSettings(Section):
    max_new_tokens: PositiveInt
    random_directions: PositiveInt


class CompletionSettings(Section):
    max_new_tokens: PositiveInt


class ClassifierSettings(Section):
    encoder: Name
    max_tokens: Annotated[int, Field(ge=8, le=512)]
    learning_rate: PositiveFloat
    epochs: PositiveInt
    pairs_per_batch: PositiveInt
    balance_classes: bool


class PanelSettings(Section):
    raters: Annotated[int, Field(ge=1, le=200)]
    steered_pairs: PositiveInt


class EmpathySettings(StudySettings):
    models: Distinct[Name]
    judges: Distinct[Name]
    later_judge_replies: SizeOrAll
    surface_encoders: Distinct[Name]
    change_encoder: Name
    items_per_level: Annotated[int, Field(ge=10)]
    probes: ProbeSettings
    shuffles: PositiveInt
    completions: CompletionSettings
    prompts: PromptSettings
    steering: SteeringSettings
    ablation: AblationSettings
    classifier: ClassifierSettings
    matched_pairs: PositiveInt
    panel: PanelSettings

    @field_validator("judges")
    @classmethod
    def _none_has_the_classifiers_name(cls, judges: list[str]) -> list[str]:
        if CLASSIFIER in judges:
            raise ValueError(f"'{CLASSIFIER}' is the trained instrument's name. Rename the entry")
        return judges

    def replies_shown_to(self, judge: str) -> int | None:
        """How many of each model's; None is all."""
        return None if judge == self.judges[0] else self.later_judge_replies

    def roles(self) -> list[Role]:
        return [
            Role("models", "language", self.models, local=True),
            Role("judges", "language", self.judges),
            Role("surface_encoders", "embedding", self.surface_encoders),
            Role("change_encoder", "embedding", [self.change_encoder]),
            Role("classifier.encoder", "embedding", [self.classifier.encoder]),
        ]
