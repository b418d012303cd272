"""The empathy study's settings. presets/base.yaml explains each."""

from typing import Annotated

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from undertone.errors import InputError
from undertone.models.catalogue import Role
from undertone.section import Distinct, Name, Section, SizeOrAll
from undertone.steering.methods import method_file
from undertone.study import StudySettings

CLASSIFIER = "classifier"  # its name among the instruments


class ProbeSettings(Section):
    """The setting `empathy.probes`: how a probe is cross-validated and residualised."""

    folds: Annotated[int, Field(ge=2)]
    control_length: bool


class PromptSettings(Section):
    """The setting `empathy.prompts`: how many prompts the models answer, and which are usable."""

    emotional: PositiveInt
    neutral: Annotated[int, Field(ge=1, le=10)]
    min_words: PositiveInt


class SteeringSettings(Section):
    """The setting `empathy.steering`: the strengths, the token cap and the random directions."""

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
    """The setting `empathy.ablation`: the token cap, and the random directions of its baseline."""

    max_new_tokens: PositiveInt
    random_directions: PositiveInt


class CompletionSettings(Section):
    """The setting `empathy.completions`: the texts from which the generation side is found."""

    max_new_tokens: PositiveInt


class ClassifierSettings(Section):
    """The setting `empathy.classifier`: the bi-encoder and its training."""

    encoder: Name
    max_tokens: Annotated[int, Field(ge=8, le=512)]
    learning_rate: PositiveFloat
    epochs: PositiveInt
    pairs_per_batch: PositiveInt
    balance_classes: bool


class PanelSettings(Section):
    """The setting `empathy.panel`: the number of human raters, and of steered pairs for each."""

    raters: Annotated[int, Field(ge=1, le=200)]
    steered_pairs: PositiveInt


class EmpathySettings(StudySettings):
    """The setting `empathy`."""

    models: Distinct[Name]
    judges: Distinct[Name]
    later_judge_replies: SizeOrAll
    surface_encoders: Distinct[Name]
    change_encoder: Name
    items_per_level: Annotated[int, Field(ge=10)]
    probes: ProbeSettings
    shuffles: PositiveInt
    direction_method: str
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

    @field_validator("direction_method")
    @classmethod
    def _is_a_method(cls, method: str) -> str:
        try:
            method_file(method)
        except InputError as error:
            raise ValueError(str(error).removesuffix(".")) from None
        return method

    def replies_shown_to(self, judge: str) -> int | None:
        """Return how many of each model's replies `judge` scores, or None for all."""
        return None if judge == self.judges[0] else self.later_judge_replies

    def roles(self) -> list[Role]:
        """Return the settings that name models, each with the kind of model that it needs."""
        return [
            Role("models", "language", self.models, local=True),
            Role("judges", "language", self.judges),
            Role("surface_encoders", "embedding", self.surface_encoders),
            Role("change_encoder", "embedding", [self.change_encoder]),
            Role("classifier.encoder", "embedding", [self.classifier.encoder]),
        ]
