"""What a run asks about the user's threads, and where each label comes from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from undertone.errors import InputError
from undertone.inputs.settings import OwnSettings
from undertone.inputs.tables.columns import normalised
from undertone.papers.threads.scheme import TAGS

NEGATIVITY = "negativity"  # the default outcome: whether a post's sentiment is negative
# Outcomes that the trees themselves give, with what a sentence calls them.
FROM_TREES = {"replies": "the number of replies", "any_reply": "the chance of a reply"}
MOST_HOPS = 16


class NamedColumns(NamedTuple):
    """The columns of a user's posts that they have named.

    Attributes:
        flags: The headers of those that hold yes or no.
        numbers: The headers of those that hold a number, or else yes or no. One that the trees can
            give may be absent.
        needs_text: Whether a model is to read the posts.
        ours: Those of the study's own labels that the run uses, which the table may give too.
        covariates: The headers of those that hold numbers or categories to adjust for.
    """

    flags: Sequence[str] = ()
    numbers: Sequence[str] = ()
    needs_text: bool = True
    ours: Sequence[str] = (*TAGS, NEGATIVITY)
    covariates: Sequence[str] = ()


@dataclass(frozen=True)
class Plan:
    """The moves, the outcome and their sources.

    Attributes:
        moves: The moves' names.
        outcome: The outcome's name.
        covariates: The user's columns to adjust for.
        definitions: The definition of each move or outcome that a model is to label by one.
        ours: Those that come from the study's own labels: the eight tags, or negativity.
        hops: How far below a post its outcome is averaged.
    """

    moves: list[str]
    outcome: str
    covariates: list[str]
    definitions: dict[str, str]
    ours: list[str]
    hops: int

    @classmethod
    def of(cls, own: OwnSettings, hops: int) -> "Plan":
        """Return the plan that the setting `own` and the outcome's `hops` stand for."""
        ((outcome, _),) = (own.outcome or {NEGATIVITY: None}).items()
        ours = [*([] if own.moves else TAGS), *([] if own.outcome else [NEGATIVITY])]
        if clash := set(ours) & {*own.moves, *own.outcome, *own.covariates}:
            raise InputError(
                f"'{min(clash)}' is also one of our labels, which this run uses. Give both "
                "own.moves and own.outcome, or rename yours."
            )
        check_names(list(own.moves), outcome, own.covariates, hops)
        named = [*own.moves.items(), *own.outcome.items()]
        definitions = {name: text for name, text in named if text}
        return cls(list(own.moves or TAGS), outcome, own.covariates, definitions, ours, hops)

    @property
    def columns(self) -> NamedColumns:
        """What is read from the user's table, beside the trees."""
        labelled = {*self.definitions, *self.ours}
        outcome = [] if self.outcome in labelled else [self.outcome]
        flags = [name for name in self.moves if name not in labelled]
        return NamedColumns(flags, outcome, bool(labelled), self.ours, self.covariates)


def check_names(moves: list[str], outcome: str, covariates: list[str], hops: int) -> None:
    """Refuse a name that stands twice among `moves`, `outcome` and `covariates`.

    A move may be the outcome of the replies, so it may stand twice if `hops` is above 0.
    """
    names = [*moves, *[outcome] * (outcome not in moves or not hops), *covariates]
    if len(set(map(normalised, names))) < len(names):
        raise InputError(
            f"A column is named twice among {', '.join(names)}. Give each as a move, the outcome "
            "or a covariate. A move can be the outcome too, of the replies and not of its own post."
        )
