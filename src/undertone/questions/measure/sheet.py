"""Draws the items that people are to label, for the estimate that is wanted."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from undertone.annotation.human_labels import LabelTable, stated_weights
from undertone.annotation.sheets import UNSURE, write_workbook
from undertone.errors import InputError
from undertone.inputs.tables.values import FLAG_WORDS
from undertone.questions.measure.model import Model
from undertone.questions.measure.people import has_lost_weights
from undertone.resources import load_prompts
from undertone.stats.bootstrap import random_stream
from undertone.stats.sampling import draw

SAME_WEIGHT = 0.011  # a spreadsheet may have saved only two decimals


def draw_sheet(
    model: Model, count: int, seed: int, earlier: LabelTable | None = None
) -> pd.DataFrame:
    """Draw a blind sheet. After `earlier` labels, it goes on as those were drawn."""
    if model.items.texts is None:
        model.items.source.note("It has no column for text, so the sheet shows only the ids.")
    weights = model.draw_weights
    if earlier is not None:
        weights = _continued(model, earlier)
        weights[earlier.answered] = np.nan
    drawn = draw(weights, count, random_stream(seed, "labelling_sheet"))
    sheet = model.items.shown.iloc[drawn].assign(**dict.fromkeys(model.labels, ""))
    is_weighted = earlier is None or "draw_weight" in earlier.table
    return (sheet.assign(draw_weight=weights[drawn]) if is_weighted else sheet).reset_index(
        drop=True
    )


def write_sheet(
    model: Model, sheet: pd.DataFrame, definitions: Mapping[str, str], path: Path
) -> None:
    """Write a sheet as a workbook, under instructions and the labels' definitions."""
    lines, choices = list(load_prompts("questions/measure/sheet.yaml")), [UNSURE]
    for name in model.labels:
        answers = model.classes(name) or ([] if model.is_rating(name) else list(FLAG_WORDS))
        lines.append(
            f"{name} ({', '.join(answers) or 'a number'}): {definitions.get(name, '')}".rstrip(": ")
        )
        choices = [*answers, *choices]
    shown, blank = sheet[["item_id", "text"]], sheet[list(model.labels)]
    offered = [] if any(map(model.is_rating, model.labels)) else list(dict.fromkeys(choices))
    write_workbook(path, lines, shown, blank, offered, sheet.get("draw_weight"))


def _continued(model: Model, earlier: LabelTable) -> np.ndarray:
    table, weights = earlier.table, model.draw_weights
    if "draw_weight" not in table and "probability" not in table:
        return weights.copy() if has_lost_weights(earlier, model) else np.ones(len(weights))
    if (
        "probability" in table
        or (abs(stated_weights(table) - weights[earlier.rows]) > SAME_WEIGHT).any()
    ):
        raise InputError(
            f"{table.file.locate()} was drawn in another way, so no round can go on from it. Give "
            "the table, the formula and the terms that its sheet was drawn for."
        )
    return weights.copy()
