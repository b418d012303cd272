"""The threads study's settings. presets/base.yaml explains each."""

from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from undertone.models.catalogue import Role
from undertone.papers.threads.scheme import EVENT_OUT, IN_DOMAIN
from undertone.questions.moves.plan import FEWEST_SHEET_POSTS, MOST_HOPS, MOST_SHEET_POSTS
from undertone.report.study import StudySettings
from undertone.section import Distinct, DistinctOrEmpty, Name, Section, SizeOrAll

Baseline = Literal["text", "text_tags", "text_shift", "bigcn", "gacl", "tgat", "tgn"]
Ablation = Literal["no_counterfactual", "no_tags", "no_invariance", "parent_only", "light_tags"]


class Events(Section):
    """The PHEME events of each split. No event may be in two."""

    train: Distinct[str]
    validation: Distinct[str]
    test: Distinct[str]

    @model_validator(mode="after")
    def _are_apart(self) -> Self:
        events = [*self.train, *self.validation, *self.test]
        if len(set(events)) < len(events):
            raise ValueError("an event may be in one split only")
        return self


class SplitSettings(Section):
    """How many threads validate and test, and whether to train in-domain too."""

    validation_threads: SizeOrAll
    test_threads: SizeOrAll
    in_domain: bool

    @property
    def names(self) -> list[str]:
        """The settings that models are trained in: `event_out`, and maybe `in_domain`."""
        return [EVENT_OUT, IN_DOMAIN] if self.in_domain else [EVENT_OUT]


class LabellerSettings(Section):
    """Which labeller gives the labels, its models, and how its tags are thresholded."""

    kind: Literal["llm", "light"]
    teacher: Name
    annotator: Name
    encoder: Name
    sentiment: Name | None
    sentiment_tweets: PositiveInt
    abstention: Annotated[float, Field(ge=0, lt=1)]


class FineTuning(Section):
    """Whether and how the text encoder is trained with the tree model."""

    enabled: bool
    learning_rate: PositiveFloat
    max_tokens: Annotated[int, Field(ge=3)]  # an encoder adds two tokens of its own


class PromptedSettings(Section):
    """The prompted baselines: their models, and what they are shown."""

    models: DistinctOrEmpty[Name]
    shots: Distinct[NonNegativeInt]
    replies: SizeOrAll
    max_words: SizeOrAll
    max_ancestors: SizeOrAll
    summary_tokens: PositiveInt
    calibrate: bool
    shift: bool


class NetworkSettings(Section):
    """The size of every tree model, and how it normalises attribution scores."""

    width: PositiveInt
    layers: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    attribution: Literal["sparsemax", "softmax"]


class LossSettings(Section):
    """The weight λ of each loss term, and the counterfactual loss's γ and β."""

    shift: NonNegativeFloat
    attribution: NonNegativeFloat
    counterfactual: NonNegativeFloat
    sparsity: NonNegativeFloat
    invariance: NonNegativeFloat
    gamma: NonNegativeFloat
    beta: NonNegativeFloat


class TrainingSettings(Section):
    """The optimiser's learning rate and batch size, and when training stops."""

    learning_rate: PositiveFloat
    threads_per_batch: PositiveInt
    max_epochs: PositiveInt
    patience: PositiveInt


class RunSettings(Section):
    """The part of the study's settings that decides a training run.

    `labeller` gives the tags, and `encoder_rate` is the learning rate of a fine-tuned encoder.
    """

    labeller: str
    window: PositiveInt
    network: NetworkSettings
    loss: LossSettings
    training: TrainingSettings
    encoder_rate: NonNegativeFloat


class AnswerSettings(Section):
    """How the questions about the user's own moves are answered."""

    hops: Annotated[int, Field(ge=0, le=MOST_HOPS)]
    show_parent: bool
    sheet_posts: Annotated[int, Field(ge=FEWEST_SHEET_POSTS, le=MOST_SHEET_POSTS)]


class ThreadsSettings(StudySettings):
    """The settings under `threads`."""

    events: Events
    splits: SplitSettings
    labeller: LabellerSettings
    encoder: Name
    window: PositiveInt
    fine_tuning: FineTuning
    baselines: Distinct[Baseline]
    ablations: DistinctOrEmpty[Ablation]
    prompted: PromptedSettings
    seeds: PositiveInt
    in_domain_seeds: PositiveInt
    network: NetworkSettings
    loss: LossSettings
    training: TrainingSettings
    hops: PositiveInt
    planted_threads: Annotated[int, Field(ge=50)]
    answers: AnswerSettings

    @model_validator(mode="after")
    def _encoders_differ(self) -> Self:
        if self.encoder == self.labeller.encoder:
            raise ValueError(
                "encoder and labeller.encoder must differ, or the tree model could read its "
                "labels straight off its input"
            )
        return self

    @model_validator(mode="after")
    def _labels_can_be_compared(self) -> Self:
        if self.labeller.kind == "light" and "light_tags" in self.ablations:
            raise ValueError("the ablation light_tags needs labeller.kind llm. Leave it out")
        if self.labeller.kind == "llm" and self.labeller.annotator in self.prompted.models:
            raise ValueError(
                "labeller.annotator may not be among prompted.models, or a baseline would be "
                "scored against its own answers"
            )
        return self

    def runs(self, first_seed: int) -> list[tuple[str, str, int]]:
        """List each training run's model, setting and seed. Ablations have the event held out."""
        compared = ["c3t", *self.baselines]
        plans = {
            EVENT_OUT: ([*compared, *self.ablations], self.seeds),
            IN_DOMAIN: (compared, self.in_domain_seeds),
        }
        return [
            (model, setting, first_seed + n)
            for setting in self.splits.names
            for model in plans[setting][0]
            for n in range(plans[setting][1])
        ]

    def roles(self) -> list[Role]:
        reader = self.labeller.sentiment
        return [
            Role("encoder", "embedding", [self.encoder]),
            Role("labeller.encoder", "embedding", [self.labeller.encoder]),
            Role(
                "labeller.teacher",
                "language",
                [self.labeller.teacher],
                writes=self.labeller.kind == "llm",
            ),
            Role("labeller.annotator", "language", [self.labeller.annotator], writes=True),
            Role("labeller.sentiment", "language", [reader] if reader else [], local=True),
            Role("prompted.models", "language", self.prompted.models, writes=True),
        ]
