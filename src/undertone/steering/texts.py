"""Reads the texts that define a concept, and the prompts that a steered model answers."""

import logging
from collections.abc import Iterable

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.own.columns import Column, match_columns
from undertone.own.frames import read_frame
from undertone.own.numbers import looks_numeric, read_numbers, reject_summary_row
from undertone.own.sources import UNLABELLED, OwnFile
from undertone.own.table import TEXT, OwnTable

log = logging.getLogger(__name__)

MAX_ROWS = 200_000
WIDEST_STEP = 0.8  # of the levels' range. Past it, a code such as 99 would be a class by itself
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
    """Sort a table's texts into a high and a low class.

    Of numeric labels, the top third of their range is high and the bottom third low.

    Args:
        table: The user's table, read with `LABELLED_COLUMNS`.

    Returns:
        A row for each text that is not broken, with `context` (which may be empty), `text` and
        `high`. `high` is null for a text that has no label, has a middle level, repeats an earlier
        one, or is labelled high in one row and low in another.
    """
    table = table.without_broken_texts("text", may_be_empty=["context"])
    texts = pd.DataFrame(
        {
            "context": table.text("context", may_be_empty=True),
            "text": table.text("text"),
            "high": _is_high(table),
        }
    )
    # A repeat would be in a probe's training fold and its test fold at once.
    repeated = texts.duplicated(["context", "text"])
    disputed = texts.groupby(["context", "text"]).high.transform("nunique") > 1
    return texts.assign(high=texts.high.mask(repeated | disputed)).reset_index(drop=True)


def paired_texts(table: OwnTable) -> pd.DataFrame:
    """Unpack a table of contrastive pairs.

    Args:
        table: The user's table, read with `PAIR_COLUMNS`.

    Returns:
        A row for each text, the high ones first, with `context` (which may be empty), `text`,
        `high`, and the number of its `pair`, from 0.
    """
    table = table.without_broken_texts("high", "low", may_be_empty=["context"])
    shared = {"context": table.text("context", may_be_empty=True), "pair": range(len(table.cells))}
    sides = [shared | {"text": table.text(side), "high": side == "high"} for side in SPELLINGS]
    return pd.concat(map(pd.DataFrame, sides), ignore_index=True)


def distinct_pairs(table: OwnTable) -> pd.DataFrame:
    """Return what `paired_texts` does for `table`, and refuse a pair whose two texts are equal."""
    table = table.without_broken_texts("high", "low", may_be_empty=["context"])
    alike = table.text("high") == table.text("low")
    table.reject(alike, "low", "equals its high text", "Correct it, or delete the row.")
    return paired_texts(table)


def read_concept(
    frame: pd.DataFrame, name: str = "texts", only_pairs: bool = False
) -> pd.DataFrame:
    """Read an argument that holds labelled texts or contrastive pairs.

    Args:
        frame: The user's data frame.
        name: The argument's name.
        only_pairs: Whether labelled texts are refused.

    Returns:
        The usable texts, with `context`, `text` and `high`, and for pairs also `pair`. A warning
        counts those that are left out.

    Raises:
        InputError: It has neither layout or both, a bad cell, or no text of one class.
    """
    if only_pairs or _holds_pairs(frame):
        return distinct_pairs(read_frame(frame, name, PAIR_COLUMNS, MAX_ROWS))
    table = read_frame(frame, name, LABELLED_COLUMNS, MAX_ROWS)
    texts = labelled_texts(table)
    usable = texts.dropna(subset="high").astype({"high": bool})
    if usable.high.nunique() < 2:
        table.refuse(
            f"it has {usable.high.sum()} distinct high texts and {(~usable.high).sum()} low ones. "
            "Give texts of both classes."
        )
    if left_out := len(texts) - len(usable):
        log.warning(
            "%d of %d texts are left out as unlabelled, of a middle level, repeated, or "
            "labelled both high and low.",
            *(left_out, len(texts)),
        )
    return usable


def draw_texts(texts: pd.DataFrame, most: int | None, rng: np.random.Generator) -> pd.DataFrame:
    """Return up to `most` of `texts` in each class, shuffled by `rng`. A pair is drawn whole."""
    if "pair" in texts:
        # A text that two pairs share could be in a training fold and a test fold at once.
        repeats = texts.pair[texts.sort_values("pair").duplicated(["context", "text"]).sort_index()]
        if len(repeats):
            log.warning("%d pairs are left out, as they repeat a text.", repeats.nunique())
        texts = texts.assign(pair=rng.permutation(texts.pair.max() + 1)[texts.pair])[
            ~texts.pair.isin(repeats)
        ].sort_values("pair", kind="stable")
    else:
        texts = texts.sample(frac=1, random_state=rng)
    return texts if most is None else texts.groupby("high").head(most)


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
    labelled, paired = {"text", "label"} <= found, {"high", "low"} <= found
    if labelled and paired:
        raise InputError(
            "`texts` has both a text with a label, and the columns high and low. Pass only the "
            "columns of one layout."
        )
    if not found & {"text", "label", "high", "low"}:
        raise InputError(
            "`texts` needs the columns text and label, or high and low for pairs. Rename its "
            f"columns, which are: {', '.join(name[:30] for name in header[:20]) or 'none'}."
        )
    return paired or not found & {"text", "label"}


def _is_high(table: OwnTable) -> pd.Series:
    given = table.optional("label").mask(table.waived("label"))
    numeric = looks_numeric(given.dropna()).mean() > 0.5
    if not numeric or set(table.file.labels.values()) - {UNLABELLED}:
        return table.labels("label", SPELLINGS).map({"high": True, "low": False}).astype("boolean")
    levels = read_numbers(table, "label")
    reject_summary_row(table, "text", levels)  # its sum would move the classes' bounds
    steps = np.diff(distinct := np.unique(levels.dropna()))
    are_probabilities = levels.dropna().between(0, 1).all()  # which may well lie in two clusters
    if not are_probabilities and len(steps) > 1 and steps.max() > WIDEST_STEP * steps.sum():
        stray = distinct[0 if steps.argmax() == 0 else -1]
        remedy = (
            f"If it stands for no label, give own: {{labels: {{concept: {{{stray:g}: null}}}}}}. "
            "If it is a level, map each level to high or low there."
            if isinstance(table.file, OwnFile)
            else "If it stands for no label, make it None. Else map each level to high or low."
        )
        table.reject(levels == stray, "label", "lies far from the other levels", remedy)
    place = 3 * (levels - levels.min()) / (levels.max() - levels.min())
    return (place >= 2).astype("boolean").where((place <= 1) | (place >= 2))
