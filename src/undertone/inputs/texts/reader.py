"""Reads the texts that define a concept, and the prompts that a steered model answers."""

import logging
import re
from collections.abc import Iterable, Sequence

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
from undertone.inputs.tables.frames import read_frame, refuse_a_late_header
from undertone.inputs.tables.given import Given, GivenFrame, other_cells
from undertone.inputs.tables.numbers import looks_numeric
from undertone.inputs.tables.sources import UNLABELLED
from undertone.inputs.tables.table import TEXT, OwnTable
from undertone.inputs.texts.ab_questions import are_questions, letters
from undertone.inputs.texts.levels import confirmed_levels, read_levels, thirds

log = logging.getLogger(__name__)

MAX_ROWS = 200_000
SPELLINGS = {"high": "high hi yes true present", "low": "low lo no false absent"}
CONTEXT = Column("context", "prompt message question")
LABELLED_COLUMNS = {
    "text": Column(TEXT.usual, f"{TEXT.vague} reply response", required=True),
    "label": Column("label level", "score rating", required=True),
    "context": CONTEXT,
}
PAIR_COLUMNS = {
    # The rare headers are those of contrastive activation addition's A/B questions.
    "high": Column("high high_text", required=True, rare="answer_matching_behavior"),
    "low": Column("low low_text", required=True, rare="answer_not_matching_behavior"),
    "context": CONTEXT,
}
PROMPT_COLUMNS = {"text": Column("text prompt", "message question context", required=True)}


def labelled_texts(table: OwnTable) -> pd.DataFrame:
    """Sort a table's texts into a high and a low class, and note what is left out.

    Of numeric labels, the top third of their range is high and the bottom third low. A text that is
    in several rows counts once, by the mean of its levels.

    Args:
        table: The user's table, read with `LABELLED_COLUMNS`.

    Returns:
        A row for each text that is not broken, with `context` (which may be empty), `text` and
        `high`. `high` is null for a text that has no label, has a middle level, repeats another,
        or is labelled high in one row and low in another. The rows are sorted, so that their order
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
    return texts.sort_values(["context", "text", "high"], ignore_index=True)


def paired_texts(table: OwnTable) -> pd.DataFrame:
    """Unpack a table of contrastive pairs, and note what is left out.

    Args:
        table: The user's table, read with `PAIR_COLUMNS`.

    Returns:
        A row for each text, the high ones first, with `context` (which may be empty), `text`,
        `high`, and the number of its `pair`. The pairs are sorted, and numbered from 0. A repeated
        pair counts once, and one that is also given the other way round is left out.

    Raises:
        InputError: A pair's texts are equal, or only some of the pairs are A/B questions.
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


def concept_texts(table: OwnTable) -> pd.DataFrame:
    """Read the texts that are to train a vector, from a file or a data frame.

    Args:
        table: The user's table, read with `LABELLED_COLUMNS` or `PAIR_COLUMNS`.

    Returns:
        What `labelled_texts` or `paired_texts` does.

    Raises:
        InputError: It cannot be read, or is of A/B questions that all match the same letter.
    """
    if "high" not in table:
        return labelled_texts(table)
    texts = paired_texts(table)
    if are_questions(texts) and len(matching := set(letters(texts.text[texts.high]))) == 1:
        table.refuse(
            f"the matching answer is {matching.pop()} in every question, so a vector would learn "
            "that and nothing else. Swap the options in half of them."
        )
    return texts


def check_label(table: OwnTable, given: Given, concept: str) -> None:
    """Refuse a `table` whose label is a mere score, if `given` has a likelier one for `concept`."""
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


def read_concept(
    frame: pd.DataFrame, name: str = "texts", only_pairs: bool = False, concept: str = ""
) -> pd.DataFrame:
    """Read an argument that holds labelled texts or contrastive pairs.

    Args:
        frame: The user's data frame.
        name: The argument's name.
        only_pairs: Whether labelled texts are refused.
        concept: The concept's name, if it is known.

    Returns:
        The usable texts, with `context`, `text` and `high`, and for pairs also `pair`. A warning
        counts those that are left out.

    Raises:
        InputError: It has neither layout or both, a bad cell, or no text of one class.
    """
    layout = PAIR_COLUMNS if only_pairs or _holds_pairs(frame) else LABELLED_COLUMNS
    table = read_frame(frame, name, layout, MAX_ROWS)
    check_label(table, GivenFrame(frame, name, MAX_ROWS), concept)
    texts = paired_texts(table) if only_pairs else concept_texts(table)
    usable = texts.dropna(subset="high").astype({"high": bool})
    if usable.high.nunique() < 2:
        table.refuse(
            f"it has {usable.high.sum()} distinct high texts and {(~usable.high).sum()} low ones. "
            "Give texts of both classes."
        )
    return usable


def draw_texts(texts: pd.DataFrame, most: int | None, rng: np.random.Generator) -> pd.DataFrame:
    """Return up to `most` of `texts` in each class, shuffled by `rng`. A pair is drawn whole."""
    if "pair" in texts:
        if (shared := shares_a_text(texts)).any():
            log.warning("%d pairs are left out, as they repeat a text.", shared.sum() // 2)
        shuffled = texts.assign(pair=rng.permutation(texts.pair.max() + 1)[texts.pair])
        texts = shuffled[~shared].sort_values("pair", kind="stable")
    else:
        texts = texts.sample(frac=1, random_state=rng)
    return texts if most is None else texts.groupby("high").head(most)


def shares_a_text(pairs: pd.DataFrame) -> pd.Series:
    """Return which rows of `pairs` have an earlier pair's text, which could be in two folds."""
    repeats = pairs.sort_values("pair").duplicated(["context", "text"]).sort_index()
    return pairs.pair.isin(pairs.pair[repeats])


def read_prompts(prompts: str | Iterable[str] | pd.DataFrame) -> list[str]:
    """Return the texts of `prompts`, which is one string, several, or a data frame with `text`."""
    if isinstance(prompts, str):
        prompts = [prompts]
    if not isinstance(prompts, pd.DataFrame):
        is_list = isinstance(prompts, Iterable) and not isinstance(prompts, dict | bytes)
        texts = list(prompts) if is_list else []
        if not is_list or not all(isinstance(text, str) for text in texts):
            raise InputError(
                "`prompts` must be a list of strings, or a data frame with the column text."
            )
        prompts = pd.DataFrame({"text": texts})
    table = read_frame(prompts, "prompts", PROMPT_COLUMNS, MAX_ROWS)
    return list(table.without_broken_texts("text").text("text"))


def _holds_pairs(frame: pd.DataFrame) -> bool:
    if not isinstance(frame, pd.DataFrame):
        return False  # `read_frame` refuses it
    header = list(map(str, frame.columns))
    found = set(match_columns(header, LABELLED_COLUMNS | PAIR_COLUMNS, {}))
    if not found & {"text", "label", "high", "low"}:
        refuse_a_late_header(frame, "texts", [LABELLED_COLUMNS, PAIR_COLUMNS])
        raise InputError(
            "`texts` needs the columns text and label, or high and low for pairs. Rename its "
            f"columns, which are: {', '.join(name[:30] for name in header[:20]) or 'none'}."
        )
    is_labelled = _has(LABELLED_COLUMNS, header)
    return not is_labelled and (_has(PAIR_COLUMNS, header) or not found & {"text", "label"})


def _has(layout: Layout, header: Sequence[str]) -> bool:
    return not missing_columns(match_columns(header, layout, {}), layout, {})


def _levels(table: OwnTable) -> pd.Series:
    """Return each row's label as a number from 0, for the lowest, to 1."""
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
