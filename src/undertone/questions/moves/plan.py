"""What a run asks about the user's threads, and where each label comes from."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from undertone.errors import InputError
from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.settings import OwnSettings
from undertone.inputs.tables.columns import normalised

MOST_HOPS = 16
SHEET_POSTS, FEWEST_SHEET_POSTS, MOST_SHEET_POSTS = 300, 20, 100_000


@dataclass(frozen=True)
class Plan:
    """The moves, the outcome and their sources. One that has no other source is a column.

    Attributes:
        moves: The moves' names.
        outcome: The outcome's name.
        covariates: The user's columns to adjust for.
        hops: How far below a post its outcome is averaged.
        definitions: The definition of each move or outcome that a model is to label by one.
        supplied: The default moves or outcome, where the user named none. Whoever makes the plan
            labels them, and hands them over as `MODEL_LABELS` with `SUPPLIED_CHECKS`. In a run
            that is the threads paper, as workflow/studies.py arranges.
    """

    moves: list[str]
    outcome: str
    covariates: list[str]
    hops: int
    definitions: dict[str, str] = field(default_factory=dict)
    supplied: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        # A move may be the outcome too, of the replies.
        outcome = [] if self.outcome in self.moves and self.hops else [self.outcome]
        names = [*self.moves, *outcome, *self.covariates]
        if len(set(map(normalised, names))) < len(names):
            raise InputError(
                f"A column is named twice among {', '.join(names)}. Give each as a move, the "
                "outcome or a covariate. A move can be the outcome too, of the replies and not of "
                "its own post."
            )

    @classmethod
    def of(
        cls, own: OwnSettings, hops: int, default_moves: Sequence[str], default_outcome: str
    ) -> "Plan":
        """Read the plan off the setting `own`. Any default that it uses must be supplied."""
        moves, (outcome,) = list(own.moves or default_moves), own.outcome or [default_outcome]
        supplied = [*([] if own.moves else moves), *([] if own.outcome else [outcome])]
        if clash := set(supplied) & {*own.moves, *own.outcome, *own.covariates}:
            raise InputError(
                f"'{min(clash)}' is also one of our labels, which this run uses. Give both "
                "own.moves and own.outcome, or rename yours."
            )
        named = [*own.moves.items(), *own.outcome.items()]
        definitions = {name: text for name, text in named if text}
        return cls(moves, outcome, own.covariates, hops, definitions, supplied)

    @property
    def columns(self) -> NamedColumns:
        """What is read from the user's table, beside the trees."""
        labelled = {*self.definitions, *self.supplied}
        outcome = [] if self.outcome in labelled else [self.outcome]
        flags = [name for name in self.moves if name not in labelled]
        return NamedColumns(flags, outcome, self.covariates, needs_text=bool(labelled))
