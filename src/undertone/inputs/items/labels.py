"""The labels that a user's tables use, with their spellings: those of stance, or any others."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from undertone.inputs.items.stance import NONE, SPELLINGS, UNRELATED
from undertone.inputs.tables.columns import normalised
from undertone.inputs.tables.given import Given, GivenFrame
from undertone.inputs.tables.sources import MOST_QUOTED, UNLABELLED, OwnFile, Source, as_yaml
from undertone.inputs.tables.table import NO_VALUE, WHOLE_NUMBER, OwnTable
from undertone.inputs.tables.values import FLAG_WORDS
from undertone.wording import listed

MOST_LABELS = 500
MOST_OTHERS = 10  # labels that a system gives, and that no item has
MOST_STRAYS = 0.02  # of the cells, that may be slips in a column of stance labels
SIDES = {"favor", "against"}
MANY_MISSING = 0.05
CLEARLY_BETTER, CLEARLY = 0.1, 4  # of the mean recall, and in standard errors
GOLD_HEADER = re.compile(r"(?i)gold|true|truth|actual|reference|^(label|stance|y)$")
PROBABILITY = "(?:p|pr|prob|probs|proba|probability|score|conf|confidence)?"
CODE = re.compile(r"(?i)(?:label_?)?(-?\d+)")


@dataclass(frozen=True)
class Labels:
    """A set of labels.

    Attributes:
        spellings: Each label, with its spellings separated by spaces.
        is_stance: Whether they are favor, against, none and unrelated.
    """

    spellings: Mapping[str, str]
    is_stance: bool = False

    @classmethod
    def named(cls, names: Iterable[str]) -> Self:
        """Take labels by their names. 1 is also LABEL_1, and yes is also true."""
        words = {name: [_plain(name), f"{_plain(name)}."] for name in sorted(names)}
        for own in words.values():
            if code := CODE.fullmatch(own[0]):
                own += [code[1], f"label{code[1]}"]
        flags = [
            f.split() for name in words for f in FLAG_WORDS.values() if _plain(name) in f.split()
        ]
        if len(words) == len(flags) == 2 and flags[0] != flags[1]:
            words = {name: [*words[name], *more] for name, more in zip(words, flags, strict=True)}
        return cls({name: " ".join(own) for name, own in words.items()})

    @classmethod
    def of_items(cls, items: pd.DataFrame | None) -> "Labels":
        """Take the labels of what `read_every_item` gives. A corpus's are those of stance."""
        if items is None or items.is_stance.any():
            return STANCE
        return cls.named(items.gold.dropna().unique())

    @classmethod
    def used_in(cls, table: OwnTable, column: str) -> "Labels":
        """Find the labels of a column, which are those of stance if nearly all cells are such."""
        uses = _uses(table, column)
        meant = uses.index.map(STANCE.meaning)
        has_sides = SIDES.issubset(meant) or SIDES & {*map(_plain, uses.index)}  # not `pro` alone
        if has_sides and uses[meant.isna()].sum() <= MOST_STRAYS * uses.sum():
            return STANCE
        if len(uses) > min(MOST_LABELS, max(uses.sum() / 2, MOST_OTHERS)):
            table.refuse(
                f"'{table.headers[column]}' has {len(uses):,} distinct values, such as "
                f"{uses.index[-1][:40]!r}, so it holds no classes. Give each item one of up to "
                f"{MOST_LABELS} labels, or name their column: {table.file.column_remedy(column)}."
            )
        return cls.named(uses.index) if len(uses) else STANCE

    @cached_property
    def meanings(self) -> dict[str, str]:
        """The label of each normalised spelling."""
        return {normalised(w): label for label, own in self.spellings.items() for w in own.split()}

    def meaning(self, word: str) -> str | None:
        """Find the label that a word spells, if it spells one."""
        return self.meanings.get(_plain(word))

    def unknown(self, words: Iterable[str], stated: Mapping[str, str]) -> list[str]:
        """List those of a system's labels that are in doubt, once the `stated` ones are renamed.

        One that no item has is in doubt if it may be the system's name for a gold label: if the
        system never gives some gold label, or if it is spelt much like one.
        """
        renamed = {_plain(word): to for word, to in stated.items()}
        meant = {word: self.meaning(renamed.get(_plain(word), word)) for word in words}
        others = [w for w, label in meant.items() if label is None and _plain(w) not in renamed]
        lacks_one = set(self.spellings) - set(meant.values())
        if self.is_stance or lacks_one or len(others) > MOST_OTHERS:
            return others
        return [w for w in others if get_close_matches(_plain(w), self.meanings, cutoff=0.8)]

    def read(self, table: OwnTable, column: str) -> pd.Series:
        """Read a column of labels, and note the different words that count as one."""
        labels = table.labels(column, self.spellings)
        for label, merged in (
            spellings(table.cells.get(column), table).groupby(labels).unique().items()
        ):
            if len(merged) > 1:
                quoted = listed(f"'{word}'" for word in sorted(merged))
                table.file.note(f"The labels {quoted} all count as {label}.")
        return labels

    def read_predicted(self, table: OwnTable, column: str) -> pd.Series:
        """Read a column of a system's labels, which may have some that no item has."""
        if self.is_stance:
            return self.read(table, column)
        words, stated = _uses(table, column).index, {to: to for to in table.file.labels.values()}
        if unknown := self.unknown(words, stated):
            is_unknown = table.cells[column].map(_plain).isin([_plain(unknown[0])])
            problem, remedy = self.advice(unknown, table.file)
            table.reject(is_unknown, column, problem, remedy)
        if others := [word for word in words if self.meaning(word) is None]:
            quoted = listed(f"'{word}'" for word in others)
            if len(others) == len(words):
                table.refuse(
                    f"no prediction can be right, as no item has the label {quoted}. Map each to "
                    f"one of the gold labels, such as '{min(self.spellings)}'."
                )
            table.file.note(f"No item has the label {quoted}, which so counts as wrong.")
        wider = {**self.spellings, **self.named(others).spellings}
        return replace(self, spellings=wider).read(table, column)

    def advice(self, unknown: Sequence[str], source: Source) -> tuple[str, str]:
        """Say what is wrong with a system's label, and how the user says what each one means."""
        shown, labels = [word[:40] for word in unknown[:MOST_QUOTED]], list(self.spellings)
        more = ", and so on" * (len(labels) > MOST_QUOTED)
        ways = ["`labels={" + ", ".join(f"{word!r}: ..." for word in shown) + "}` in Python"]
        if isinstance(source, OwnFile):
            pairs = ", ".join(f"{as_yaml(word)}: ..." for word in shown)
            ways.insert(0, source.setting("labels", f"{{{pairs}}}"))
        return (
            f"is none of the gold labels {', '.join(labels[:MOST_QUOTED])}{more}",
            f"Say which gold label it means, with {', or '.join(ways)}. If no item has that "
            "label, give its own name there.",
        )

    def merged(self, labels: pd.Series) -> pd.Series:
        """Count the stance `unrelated` as none."""
        return labels.replace(UNRELATED, NONE) if self.is_stance else labels

    def among(self, cells: pd.DataFrame) -> dict[str, pd.Series]:
        """Read the `merged` labels of those columns that mostly hold some."""
        found, longest = {}, 2 * max(map(len, self.meanings))
        for header, column in cells.items():
            if len(short := column[column.str.len() <= longest].unique()) <= 4 * MOST_LABELS:
                labels = column.map({cell: self.meaning(cell) for cell in short}).astype("str")
                if labels.count() > (column != "").sum() / 2:
                    found[str(header)] = self.merged(labels)
        return found

    def headers(self, stated: Mapping[str, str]) -> list[str]:
        """List the usual headers of a label's probability."""
        forms = "p{} p({}) prob{} proba{} probability{} score{} {}prob {}score {}"
        return [
            form.format(w) for w in [*self.meanings, *map(_plain, stated)] for form in forms.split()
        ]

    def of_header(self, header: str, stated: Mapping[str, str]) -> str | None:
        """Find the label whose probability a header such as p_favor names, if it names one.

        `stated` has the user's names for the labels.
        """
        known = self.meanings | {_plain(word): self.meaning(to) for word, to in stated.items()}
        names = "|".join(map(re.escape, known))
        form = rf"(?:pred(?:icted)?)?{PROBABILITY}\W?(?:of|label|class)?({names})\W?{PROBABILITY}"
        name = normalised(header)
        return known.get(name) or (known[match[1]] if (match := re.fullmatch(form, name)) else None)


STANCE = Labels(SPELLINGS, is_stance=True)


def check_codes(table: OwnTable, column: str, gold: pd.Series, said: pd.Series) -> None:
    """Refuse labels that are numbers, if they clearly fit the gold ones better in another order."""
    counts = pd.crosstab(gold.astype("category"), said.astype("category"))
    written = table.cells[column][said.index] if column in table else said.dropna()
    is_coded = all(CODE.fullmatch(_plain(word)) for word in written.unique() if word)
    is_coded = is_coded and not table.file.labels  # a user who maps the codes has settled them
    if counts.empty or not (is_coded or all(map(CODE.fullmatch, counts.index))):
        return
    from scipy.optimize import linear_sum_assignment  # slow to import, and seldom needed

    counts = counts.reindex(columns=counts.index, fill_value=0)
    sizes = counts.sum(axis=1).clip(lower=1).to_numpy()
    recalls = counts.to_numpy() / sizes[:, None]
    rows, best = linear_sum_assignment(recalls, maximize=True)
    moved = rows[rows != best]
    theirs, ours = recalls[moved, best[moved]], recalls[moved, moved]
    error = np.sqrt(((theirs + ours) / sizes[moved]).sum())
    if (theirs - ours).sum() > max(CLEARLY_BETTER * len(moved), CLEARLY * error):
        fitting = listed(f"its {counts.index[best[n]]} as {counts.index[n]}" for n in moved)
        table.refuse(
            f"its labels seem to be numbered in another order than the gold ones, as they fit far "
            f"better with {fitting}. Give the labels of both tables by their names."
        )


def may_have_lost_none(given: Given, header: str | None, labels: pd.Series) -> bool:
    """Tell whether pandas may have read the label None as missing.

    It may if many cells under the header are missing, and no label is none.
    """
    if not isinstance(given, GivenFrame) or header is None or has_none(labels):
        return False
    missing = given.frame.rename(columns=str)[[header]].isna()
    return bool(missing.to_numpy().mean() >= MANY_MISSING)


def has_none(labels: pd.Series) -> bool:
    """Tell whether some label is none, in any letter case."""
    return NONE in map(str.casefold, labels.dropna().unique())


def spellings(cells: pd.Series | None, table: OwnTable) -> pd.Series:
    """Strip the cells of case and spacing. Without any cells, each row's is empty."""
    if cells is None:
        return pd.Series("", table.cells.index, dtype="str")
    return cells.map({cell: normalised(cell) for cell in cells.unique()})


def disagreement(labels: pd.Series, others: pd.Series) -> float:
    """Measure how often two columns of labels differ, among the rows that have both."""
    both = labels.notna() & others.notna()
    return float((labels[both] != others[both]).mean()) if both.any() else float("nan")


def _uses(table: OwnTable, column: str) -> pd.Series:
    """Count each label of a column under its commonest spelling, or that which the user stated.

    A word such as NA may be a label or stand for none, so it is left for the user to state.
    """
    counts = table.optional(column).value_counts().sort_index()
    stated = {_plain(word): to for word, to in table.file.labels.items()}
    written = counts.index.str.replace(WHOLE_NUMBER, r"\1", regex=True)
    uses = pd.DataFrame({"name": [stated.get(_plain(w), w) for w in written], "n": counts.array})
    uses = uses.loc[[name.casefold() not in (UNLABELLED, *NO_VALUE) for name in uses.name]]
    uses = uses.sort_values("n", ascending=False, kind="stable")
    usual = uses.groupby(uses.name.map(_plain), sort=False).agg({"name": "first", "n": "sum"})
    return pd.Series(usual.n.array, pd.Index(usual.name, dtype="str"))


def _plain(word: str) -> str:
    return normalised(re.sub(WHOLE_NUMBER, r"\1", word)).rstrip(".") or word
