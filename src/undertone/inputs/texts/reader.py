"""Reads the texts that define a concept, and the prompts that a steered model answers."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.tables.columns import (
    Column,
    Layout,
    match_columns,
    missing_columns,
    normalised,
)
from undertone.inputs.tables.given import Given, GivenFile, GivenFrame, other_cells
from undertone.inputs.tables.numbers import looks_numeric
from undertone.inputs.tables.sources import UNLABELLED, OwnFile, OwnFrame
from undertone.inputs.tables.table import TEXT, OwnTable
from undertone.inputs.texts.ab_questions import are_questions, letters
from undertone.inputs.texts.levels import confirmed_levels, read_levels, thirds

TableSource: TypeAlias = pd.DataFrame | OwnFile
Note = Callable[[str], None]  # tells the user what was left out or assumed
MAX_ROWS = 200_000
MAX_SHORT_FILE = 500  # rows of a file of prompts, or of pairs that check a judge
SPELLINGS = {"high": "high hi yes true present", "low": "low lo no false absent"}
CONTEXT = Column("context", "prompt message question")
_OR_PAIRS = "A concept needs the columns text and label, or high and low for pairs."
# Here a message is what a text answers.
_RARE_TEXTS = " ".join(word for word in TEXT.rare.split() if word not in CONTEXT.vague.split())
LABELLED_COLUMNS = {
    "text": Column(TEXT.usual, f"{TEXT.vague} reply response", True, _RARE_TEXTS, _OR_PAIRS),
    "label": Column("label level", "score rating", required=True),
    "context": CONTEXT,
}
PAIR_COLUMNS = {
    # The rare headers are those of contrastive activation addition's A/B questions.
    "high": Column("high high_text", required=True, rare="answer_matching_behavior"),
    "low": Column("low low_text", required=True, rare="answer_not_matching_behavior"),
    "context": CONTEXT,
}
PROMPT_COLUMNS = {
    "text": Column("text prompt", "message question context", required=True, rare="utterance")
}


def read_concept(
    given: TableSource, name: str = "texts", only_pairs: bool = False, concept: str = ""
) -> pd.DataFrame:
    """Read labelled texts or contrastive pairs, and note what is left out.

    Args:
        given: The user's file or data frame.
        name: The argument that held a data frame, which errors name.
        only_pairs: Whether labelled texts are refused, as they are for checking a judge.
        concept: The concept's name, if it is known.

    Returns:
        The usable texts, with `context`, `text` and `high`, and for pairs also `pair`.
    """
    source = _opened(given, name, MAX_SHORT_FILE if only_pairs else MAX_ROWS)
    table = source.read(PAIR_COLUMNS if only_pairs else [LABELLED_COLUMNS, PAIR_COLUMNS])
    _check_label(table, source, concept)
    texts = _paired_texts(table) if "high" in table else _labelled_texts(table)
    matching = set(letters(texts.text[texts.high]))
    if not only_pairs and are_questions(texts) and len(matching) == 1:
        table.refuse(
            f"the matching answer is {matching.pop()} in every question, so a vector would learn "
            "that and nothing else. Swap the options in half of them."
        )
    high, low = texts.high.sum(), (~texts.high).sum()
    if not high or not low:
        table.refuse(
            f"it has {high} distinct high texts and {low} low ones. Give texts of both classes."
        )
    if isinstance(given, OwnFile) and not only_pairs:  # of a frame, a note would be a warning
        given.note(f"It has {high:,} high texts and {low:,} low ones.")
    return texts


def draw_texts(
    texts: pd.DataFrame, most: int | None, rng: np.random.Generator, note: Note
) -> pd.DataFrame:
    """Shuffle the texts, and keep up to `most` of each class.

    A pair is drawn whole. One that repeats an earlier pair's text is left out, as that text could
    be in two folds.
    """
    if "pair" in texts:
        repeats = texts.sort_values("pair").duplicated(["context", "text"]).sort_index()
        if (shared := texts.pair.isin(texts.pair[repeats])).any():
            note(f"Pairs left out, as they repeat a text: {shared.sum() // 2:,}.")
        shuffled = texts.assign(pair=rng.permutation(texts.pair.max() + 1)[texts.pair])
        texts = shuffled[~shared].sort_values("pair", kind="stable")
    else:
        texts = texts.sample(frac=1, random_state=rng)
    return texts if most is None else texts.groupby("high").head(most)


def notes_on(given: object, name: str) -> Note:
    """Make the function that says what is done to a table: in a file's notes, or as a warning."""
    return (given if isinstance(given, OwnFile) else OwnFrame(name, [], {})).note


def read_prompts(prompts: str | Iterable[str] | TableSource) -> list[str]:
    """Read prompts from one string, several, or a table with the column `text`."""
    if isinstance(prompts, str):
        prompts = [prompts]
    if not isinstance(prompts, pd.DataFrame | OwnFile):
        is_list = isinstance(prompts, Iterable) and not isinstance(prompts, dict | bytes)
        texts = list(prompts) if is_list else []
        if not is_list or not all(isinstance(text, str) for text in texts):
            raise InputError(
                "`prompts` must be a list of strings, or a data frame with the column text."
            )
        prompts = pd.DataFrame({"text": texts})
    table = _opened(prompts, "prompts", MAX_SHORT_FILE).read(PROMPT_COLUMNS)
    return list(table.without_broken_texts("text").text("text"))


def _opened(given: TableSource, name: str, most_in_a_file: int) -> Given:
    if isinstance(given, OwnFile):
        return GivenFile(given, most_in_a_file)
    return GivenFrame(given, name, MAX_ROWS)


def _labelled_texts(table: OwnTable) -> pd.DataFrame:
    """Sort texts into a high and a low class.

    Of numeric labels, the top third of their range is high and the bottom third low. A text that is
    in several rows counts once, by the mean of its levels. The rows are sorted, so that their order
    in the table changes no result.
    """
    if "text" not in table.file.columns and _has(PAIR_COLUMNS, table.other_headers):
        table.refuse(
            "it has both a text with a label, and the columns high and low. Keep the columns of "
            "one layout."
        )
    table = table.without_broken_texts("text", may_be_empty=["context"])
    texts = pd.DataFrame(
        {"context": table.text("context", may_be_empty=True), "text": table.text("text")}
    )
    levels, same = _levels(table), [texts.context, texts.text]
    high = thirds(levels.groupby(same).transform("mean"))
    disputed = thirds(levels).groupby(same).transform("nunique") > 1
    # A repeat would be in a probe's training fold and its test fold at once.
    repeated, unlabelled = texts.duplicated(), levels.groupby(same).transform("count") == 0
    table.note_rows(repeated, "Rows merged, as they repeat a text")
    for cause, rows in {
        "unlabelled": unlabelled,
        "labelled both high and low": disputed,
        "of a middle level": high.isna() & ~unlabelled & ~disputed,
    }.items():
        table.note_rows(rows[~repeated], f"Texts left out as {cause}")
    texts = texts.assign(high=high.mask(repeated | disputed))
    texts = texts.sort_values(["context", "text", "high"], ignore_index=True)
    return texts.dropna(subset="high").astype({"high": bool})


def _paired_texts(table: OwnTable) -> pd.DataFrame:
    """Unpack pairs into a row for each text, the high ones first.

    The pairs are sorted, and numbered from 0. A repeated pair counts once, and one that is also
    given the other way round is left out.
    """
    table = table.without_broken_texts("high", "low", may_be_empty=["context"])
    pairs = pd.DataFrame(
        {"context": table.text("context", may_be_empty=True)}
        | {side: table.text(side) for side in SPELLINGS}
    )
    alike = (pairs.high == pairs.low) | (letters(pairs.high) == letters(pairs.low))
    table.reject(alike, "low", "equals its high text", "Correct it, or delete the row.")
    _check_questions(table, pairs)
    swapped = pd.MultiIndex.from_frame(pairs[["context", "low", "high"]])
    repeated, disputed = pairs.duplicated(), pd.MultiIndex.from_frame(pairs).isin(swapped)
    table.note_rows(repeated, "Rows merged, as they repeat a pair")
    table.note_rows(pd.Series(disputed), "Rows left out, as another has their texts swapped")
    pairs = pairs[~repeated & ~disputed].sort_values(list(pairs), ignore_index=True)
    shared = {"context": pairs.context, "pair": pairs.index}
    sides = [shared | {"text": pairs[side], "high": side == "high"} for side in SPELLINGS]
    return pd.concat(map(pd.DataFrame, sides), ignore_index=True)


def _check_label(table: OwnTable, given: Given, concept: str) -> None:
    """Refuse a label that is a mere score, if another column is likelier to be the concept's."""
    file, header = table.file, table.headers.get("label", "")
    if "label" in file.columns or normalised(header) not in LABELLED_COLUMNS["label"].vague.split():
        return
    named = rf"(is)?{re.escape(normalised(concept))}(label|level|class|score|rating)?"
    for rival, cells in other_cells(given, table, table.other_headers).items():
        words = cells[cells != ""].str.lower()
        is_named = concept and re.fullmatch(named, normalised(str(rival)))
        if (is_named and len(words)) or words.isin(["high", "hi", "low", "lo"]).mean() > 0.5:
            table.refuse(
                f"'{rival}' and '{header}' could each be the label. Name the right one: "
                f"{file.column_remedy('label')}."
            )


def _has(layout: Layout, header: Sequence[str]) -> bool:
    return not missing_columns(match_columns(header, layout, {}), layout, {})


def _levels(table: OwnTable) -> pd.Series:
    """Read each row's label as a number from 0, for the lowest, to 1."""
    given = table.optional("label").mask(table.waived("label"))
    mapped = set(table.file.labels.values()) - {UNLABELLED, *confirmed_levels(table)}
    if mapped or not looks_numeric(given.dropna()).mean() > 0.5:
        return table.labels("label", SPELLINGS).map({"high": 1, "low": 0}).astype(float)
    return read_levels(table)


def _check_questions(table: OwnTable, pairs: pd.DataFrame) -> None:
    """Read as other pairs are, A/B questions would give a vector of nothing."""
    is_option = {side: letters(pairs[side]).notna() for side in SPELLINGS}
    if (is_option["high"] & is_option["low"]).mean() <= 0.5:
        return
    for side, flags in is_option.items():
        remedy = "Give the letter alone, or delete the row."
        table.reject(~flags, side, "is no option such as (A), as the other answers are", remedy)
    if "context" not in table:
        table.refuse(
            "its texts are options such as (A), but no column has their questions. Name it: "
            f"{table.file.column_remedy('context')}."
        )
    remedy = "Give its A/B question, or delete the row."
    table.reject(pairs.context == "", "context", "is empty", remedy)
