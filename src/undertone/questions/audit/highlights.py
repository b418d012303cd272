"""Puts an audit's findings into words, with their examples, and ranks them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from undertone.questions.audit.scores import accuracy_among
from undertone.questions.audit.slices import EXAMPLES, Slice, spread_out
from undertone.questions.audit.systems import System
from undertone.report.findings import change
from undertone.schema import INTEGER, TEXT, Table
from undertone.wording import counted

MOST_SHOWN = 30
HIGHLIGHTS = Table(
    "The findings, each with up to three examples. They are ranked by the number of errors that "
    "each accounts for, and one that recurs for another system comes after all the new ones.",
    key=("rank", "item_id"),
    columns={"rank": INTEGER, **dict.fromkeys(["finding", "item_id", "text", "note"], TEXT)},
)


class _Finding(NamedTuple):
    about: str
    errors: float
    sentence: str
    notes: pd.Series  # on its examples, by their positions


def highlights(
    systems: Sequence[System], slices: Sequence[Slice], doubted: pd.DataFrame, items: pd.DataFrame
) -> pd.DataFrame:
    """Make the table `HIGHLIGHTS`."""
    names = {s.name: f"The system {s.name}" if len(systems) > 1 else "It" for s in systems}
    findings = [_about_slice(each, names[each.system.name]) for each in slices]
    findings += [each for s in systems for each in _about_labels(s, names[s.name])]
    findings += _about_doubted(doubted)
    table = pd.DataFrame(findings, columns=_Finding._fields).sort_values(
        "errors", ascending=False, kind="stable"
    )
    table = table.iloc[table.about.duplicated().to_numpy().argsort(kind="stable")].head(MOST_SHOWN)
    rows = [
        (rank, finding.sentence, items.item_id[at], items.text[at], note)
        for rank, finding in enumerate(table.itertuples(), 1)
        for at, note in finding.notes.items()
    ]
    return pd.DataFrame(rows, columns=list(HIGHLIGHTS.columns))


def in_words(found: Slice, who: str = "It") -> str:
    """Say how a system does on a slice."""
    where = f"{found.error_rate:.0%} of the {found.n:,} items where {found.name}"
    held_out = f"On the half that had no part in finding them, that is {change(found.excess)} more"
    also = f" They are nearly the items where {found.also}." * bool(found.also)
    if found.rival:
        rivals, elsewhere = found.others
        return (
            f"{who} errs on {where}, and {found.rival.name} on {rivals:.0%}. {held_out}. On the "
            f"rest, the difference is {elsewhere:+.2f}.{also}"
        )
    easier = ", whose gold labels are harder" * bool(found.others[0] >= found.error_rate)
    return (
        f"{who} errs on {where}, against {found.others[0]:.0%} of the rest{easier}. {held_out} "
        f"than their gold labels explain.{also}"
    )


def _about_slice(found: Slice, who: str) -> _Finding:
    notes = _mistakes(found.system, found.errors)
    return _Finding(found.name, found.n * found.excess.value, in_words(found, who), notes)


def _about_labels(system: System, who: str) -> Iterator[_Finding]:
    """Describe each gold label on which a system clearly errs more than on the others."""
    (gold, said), right = system.codes, system.right
    for code in (codes := np.unique(gold)) if len(np.unique(gold)) > 1 else []:
        own, label = gold == code, system.labels[code]
        recall, rest = accuracy_among(system, own, len(codes)), accuracy_among(system, ~own)
        if recall.ci_high < rest.ci_low:
            usual = np.bincount(said[own & ~right]).argmax()
            sentence = (
                f"{who} errs on {1 - recall.value:.0%} of the {own.sum():,} items whose gold label "
                f"is '{label}', against {1 - rest.value:.0%} of the rest. Its usual mistake for "
                f"them is '{system.labels[usual]}'."
            )
            shown = spread_out(system.positions[own & (said == usual)], len(EXAMPLES))
            errors = own.sum() * (right.mean() - recall.value)
            yield _Finding(f"label {label}", errors, sentence, _mistakes(system, shown))


def _about_doubted(doubted: pd.DataFrame) -> Iterator[_Finding]:
    """No error is known to be due to them, so they come after every other new finding."""
    if count := len(doubted):
        sentence = (
            f"The predictions speak strongly against {counted(count, 'gold label')}. Only a person "
            "can tell whether the label or the prediction is wrong."
        )
        first = doubted.head(len(EXAMPLES))
        yield _Finding("", 0, sentence, "gold: " + first.label + "; suggested: " + first.suggested)


def _mistakes(system: System, positions: np.ndarray) -> pd.Series:
    gold, said = (
        each[positions].astype("str") for each in (system.items.gold, system.said.predicted)
    )
    return "gold: " + gold + "; predicted: " + said
