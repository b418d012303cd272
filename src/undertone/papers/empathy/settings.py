"""The empathy study's settings. presets/base.yaml explains each."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from undertone.errors import InputError
from undertone.models.catalogue import Role
from undertone.report.study import StudySettings
from undertone.section import Distinct, Name, OrNone, Section, SizeOrAll
from undertone.steering.methods import PREFERENCE, MethodName

CLASSIFIER = "classifier"  # its name among the instruments


class ProbeSettings(Section):
    """The setting `empathy.probes`: how a probe is cross-validated and residualised."""

    folds: Annotated[int, Field(ge=2)]
    control_length: bool


class PromptSettings(Section):
    """The setting `empathy.prompts`: how many prompts the models answer."""

    emotional: PositiveInt
    neutral: Annotated[int, Field(ge=1, le=30)]


class SteeringSettings(Section):
    """The setting `empathy.steering`: the strengths, and the token cap."""

    alphas: Distinct[float]
    max_new_tokens: PositiveInt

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


class MatchingSettings(Section):
    """The setting `empathy.random_matched`: the random directions that verdicts compare with."""

    directions: Annotated[int, Field(ge=2)]
    per_prompt: PositiveInt
    kl_tokens: PositiveInt

    @model_validator(mode="after")
    def _groups_are_whole(self) -> Self:
        if self.directions % self.per_prompt:
            raise ValueError(
                f"directions is {self.directions}, and each group of prompts takes per_prompt, "
                f"{self.per_prompt}, of them. Make the first a multiple of the second"
            )
        return self


class CompletionSettings(Section):
    """The setting `empathy.completions`: the texts from which the generation side is found."""

    max_new_tokens: PositiveInt
    items_per_level: SizeOrAll


class ClassifierSettings(Section):
    """The setting `empathy.classifier`: the bi-encoder and its training."""

    encoder: Name
    max_tokens: Annotated[int, Field(ge=8, le=512)]
    learning_rate: PositiveFloat
    epochs: PositiveInt
    pairs_per_batch: PositiveInt
    balance_classes: bool
    augment: bool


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
    direction_method: MethodName
    completions: CompletionSettings
    prompts: PromptSettings
    exploratory_prompts: SizeOrAll
    instruction: OrNone[str]
    steering: SteeringSettings
    ablation: AblationSettings
    random_matched: MatchingSettings
    classifier: ClassifierSettings
    matched_pairs: PositiveInt
    panel: PanelSettings

    @field_validator("direction_method")
    @classmethod
    def _reads_one_layer(cls, method: str) -> str:
        if method == PREFERENCE:
            raise ValueError("is for `undertone concept`: the paper's directions are in one layer")
        return method

    @field_validator("judges")
    @classmethod
    def _none_has_the_classifiers_name(cls, judges: list[str]) -> list[str]:
        if CLASSIFIER in judges:
            raise ValueError(f"'{CLASSIFIER}' is the trained instrument's name. Rename the entry")
        return judges

    @model_validator(mode="after")
    def _folds_have_items(self) -> Self:
        if self.items_per_level < (needed := 2 * self.probes.folds):
            raise ValueError(
                f"probes.folds is {self.probes.folds}, which needs {needed} items of each level, "
                f"and items_per_level is {self.items_per_level}. Lower the first, or raise the "
                "second"
            )
        return self

    def checked_panel(self) -> PanelSettings:
        """Check the panel's settings, which matter only to a run that makes or reads its sheets."""
        if self.panel.steered_pairs > self.prompts.emotional:
            raise InputError(
                f"empathy.panel.steered_pairs is {self.panel.steered_pairs}, and each needs one of "
                f"the {self.prompts.emotional} prompts of empathy.prompts.emotional. Lower the "
                "first, or raise the second."
            )
        return self.panel

    def replies_shown_to(self, judge: str) -> int | None:
        """Say how many of each model's replies a judge scores, or None for all."""
        return None if judge == self.judges[0] else self.later_judge_replies

    def roles(self) -> list[Role]:
        """List the settings that name models, each with the kind of model that it needs."""
        return [
            Role("models", "language", self.models, local=True, causal=True),
            Role("judges", "language", self.judges),
            Role("surface_encoders", "embedding", self.surface_encoders),
            Role("change_encoder", "embedding", [self.change_encoder]),
            Role("classifier.encoder", "embedding", [self.classifier.encoder]),
        ]


def list_returns(folder: Path | None) -> list[Path]:
    """List the sheets that raters sent back, without hidden files and a spreadsheet's locks."""
    if folder is None or not folder.is_dir():
        raise InputError(f"returned_sheets is {folder}. Set it to the filled sheets' folder.")
    files = [path for path in folder.iterdir() if path.is_file() and path.name[0] not in ".~"]
    if not files:
        raise InputError(f"{folder} has no file. Put the sheets there, or unset returned_sheets.")
    return sorted(files)
