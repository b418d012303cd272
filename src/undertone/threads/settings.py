"""The threads study's settings. presets/base.yaml explains each."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from undertone.models.settings import Role
from undertone.section import Distinct, Name, Section, SizeOrAll


class Events(Section):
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
    validation_threads: SizeOrAll
    test_threads: SizeOrAll
    in_domain: bool

    @property
    def names(self) -> list[str]:
        return ["event_out", "in_domain"] if self.in_domain else ["event_out"]


class LabellerSettings(Section):
    encoder: Name
    teacher: Name
    teacher_posts: PositiveInt


class NetworkSettings(Section):
    width: PositiveInt
    layers: PositiveInt
    dropout: Annotated[float, Field(ge=0, lt=1)]
    attribution: Literal["sparsemax", "softmax"]


class LossSettings(Section):
    shift: NonNegativeFloat
    attribution: NonNegativeFloat
    counterfactual: NonNegativeFloat
    sparsity: NonNegativeFloat
    invariance: NonNegativeFloat
    gamma: NonNegativeFloat
    beta: NonNegativeFloat


class TrainingSettings(Section):
    learning_rate: PositiveFloat
    threads_per_batch: PositiveInt
    max_epochs: PositiveInt
    patience: PositiveInt


class ThreadsSettings(Section):
    events: Events
    splits: SplitSettings
    labeller: LabellerSettings
    encoder: Name
    window: PositiveInt
    baselines: Distinct[Literal["text"]]
    seeds: PositiveInt
    network: NetworkSettings
    loss: LossSettings
    training: TrainingSettings
    hops: PositiveInt

    @model_validator(mode="after")
    def _encoders_differ(self) -> Self:
        if self.encoder == self.labeller.encoder:
            raise ValueError(
                "encoder and labeller.encoder must differ, or the tree model could read its "
                "labels straight off its input"
            )
        return self

    def roles(self) -> list[Role]:
        return [
            Role("encoder", "embedding", [self.encoder]),
            Role("labeller.encoder", "embedding", [self.labeller.encoder]),
            Role("labeller.teacher", "language", [self.labeller.teacher]),
        ]
