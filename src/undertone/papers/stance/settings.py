"""The stance study's settings. presets/base.yaml explains each."""

from collections.abc import Callable
from typing import Annotated, Literal, get_args

from pydantic import Field, NonNegativeInt, PositiveInt

from undertone.errors import InputError
from undertone.models.catalogue import Model, Role
from undertone.models.config import is_entailment
from undertone.report.study import StudySettings
from undertone.section import Distinct, DistinctOrEmpty, Name, Section, SizeOrAll

BuiltIn = Literal[
    "definitions",
    "few_shot",
    "infer_indirect",
    "be_cautious",
    "clarify_scope",
    "sici_aware",
    "chain_of_thought",
    "multi_step",
    "evidence_first",
    "generated_knowledge",
    "nearest_examples",
    "background_passages",
    "self_consistency",
    "debate",
    "model_vote",
]
BUILT_IN: tuple[str, ...] = get_args(BuiltIn)
# The files of annotation/sici/light_raters/.
HasLightRater = Literal["deberta-v3-base-nli", "flan-t5-base"]
NO_LOG_PROBABILITIES = (
    "stance.calibrate_labels_of: '{}' gives no log-probabilities, which calibration needs. Take it "
    "off that list or, if its server can give them, add logprobs to what its entry `accepts`."
)


class RetrievalSettings(Section):
    """How many examples and passages the methods show, and the encoder that finds them."""

    encoder: Name
    examples_per_label: PositiveInt
    nearest: PositiveInt
    passages: PositiveInt
    max_words: SizeOrAll


class NoteSettings(Section):
    """How the model writes a note, which is any text that a method asks for before the answer."""

    max_new_tokens: PositiveInt
    samples: Annotated[int, Field(ge=3)]


class InterventionSettings(Section):
    """Which methods are compared with the zero-shot prompt, and on how many items."""

    methods: Distinct[BuiltIn]
    items_per_corpus: SizeOrAll
    hard_items_per_corpus: NonNegativeInt
    voters: Annotated[Distinct[Name], Field(min_length=3)]
    notes: NoteSettings
    retrieval: RetrievalSettings


class StanceSettings(StudySettings):
    """The setting `stance`."""

    rater: Name
    more_raters: DistinctOrEmpty[Name]
    light_rater_for: DistinctOrEmpty[HasLightRater]
    predictors: Distinct[Name]
    calibrate_labels_of: DistinctOrEmpty[Name]
    items_per_corpus: SizeOrAll
    agreement_per_corpus: SizeOrAll
    development_items: SizeOrAll
    interventions: InterventionSettings

    @property
    def raters(self) -> list[str]:
        """Every rater, starting with the one whose SICI is used."""
        return list(dict.fromkeys([self.rater, *self.more_raters]))

    @property
    def other_voters(self) -> list[str]:
        """The models that vote beside the first predictor, if `model_vote` is run."""
        voters = self.interventions.voters if "model_vote" in self.interventions.methods else []
        return [name for name in voters if name != self.predictors[0]]

    def rated_by(self, name: str) -> int | None:
        """Say how many sampled items of each corpus a model rates. None is all."""
        return None if name == self.rater else self.agreement_per_corpus

    def has_light_rater(self, name: str) -> bool:
        """Say whether the light rater helps this rater."""
        # Only the first: two raters who shared its scores would agree for that reason.
        return name == self.rater and name in self.light_rater_for

    def check_calibration(self, catalogue: Callable[[str], Model]) -> None:
        """Refuse to calibrate a model that gives no log-probabilities."""
        for model in map(catalogue, self.calibrate_labels_of):
            if model.host and "logprobs" not in model.features:
                raise InputError(NO_LOG_PROBABILITIES.format(model.name))

    def check_first_predictor(self, catalogue: Callable[[str], Model]) -> None:
        """Refuse to run the methods on a model that reads no instructions."""
        if is_entailment(catalogue(self.predictors[0])):
            raise InputError(
                f"stance.predictors: the first takes the prompting methods, and "
                f"'{self.predictors[0]}' is an entailment model, which reads no instructions. Name "
                f"another first, as in [flan-t5-base, {self.predictors[0]}]."
            )

    def predicted_by(self, name: str) -> int | None:
        """Say how many sampled items of each corpus a model labels. None is all."""
        if name in self.predictors or self.interventions.hard_items_per_corpus:
            return None  # a hard item may have any turn
        return self.interventions.items_per_corpus

    def roles(self) -> list[Role]:
        """List the settings that name the raters, predictors, voters and the encoder."""
        return [
            Role("rater", "language", [self.rater]),
            Role("more_raters", "language", self.more_raters),
            Role("predictors", "language", self.predictors),
            Role("calibrate_labels_of", "language", self.calibrate_labels_of),
            Role("interventions.voters", "language", self.interventions.voters),
            Role(
                "interventions.retrieval.encoder",
                "embedding",
                [self.interventions.retrieval.encoder],
            ),
        ]
