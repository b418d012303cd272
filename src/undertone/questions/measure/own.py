"""Gives the stages of `measure` a run's settings and tables, and makes its tables of theirs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from undertone.annotation.definitions import annotate, check_definitions, further_columns
from undertone.annotation.sheets import MAX_ROWS
from undertone.errors import InputError
from undertone.inputs.settings import OwnSettings
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.tables.values import CONFIDENCE
from undertone.inputs.variables import read_items
from undertone.models.interface import LanguageModel
from undertone.questions.measure.estimates import CORRECTED, HUMAN_ONLY, MODEL_LABELS
from undertone.questions.measure.figures.estimates import CAPTION
from undertone.questions.measure.formula import Formula
from undertone.questions.measure.model import Model
from undertone.questions.measure.people import read_labels
from undertone.questions.measure.result import Measurement
from undertone.questions.measure.settings import MeasureSettings
from undertone.questions.measure.sheet import draw_sheet
from undertone.questions.measure.stages import prepare
from undertone.schema import NUMBER, TEXT, VECTOR, Nullable, Table

TEXTS = Table(
    "Your items' ids and texts. It has no rows if they have no texts.",
    key=("item_id",),
    columns={"item_id": TEXT, "text": TEXT},
)
EMBEDDINGS = Table(
    "Each text's embedding, which helps to predict people's label of it.",
    key=("item_id",),
    columns={"item_id": TEXT, "vector": VECTOR},
)
LABELS = Table(
    "Model-labelled: each item's `value`, which is 1 for yes, a rating, or its class's position in "
    "the definition from 0. `confidence` is not calibrated. `labeller` names the model.",
    key=("item_id", "name"),
    columns={
        "item_id": TEXT,
        "name": TEXT,
        **dict.fromkeys(["value", "confidence"], Nullable(NUMBER)),
        "status": TEXT,
        "labeller": Nullable(TEXT),
    },
)
FOR_PRINT = Table(
    CAPTION,
    key=("term",),
    columns={
        "term": TEXT,
        MODEL_LABELS: TEXT,
        **dict.fromkeys([CORRECTED, HUMAN_ONLY], Nullable(TEXT)),
    },
)
SUMMARY = Table(
    "The paragraph of methods, and what people should label next.",
    key=("methods",),
    columns={"methods": TEXT, "next_step": TEXT},
)


def read_texts(file: OwnFile, own: OwnSettings) -> pd.DataFrame:
    """Check the formula and the definitions against the user's table, and give `TEXTS`."""
    formula, defined = Formula.of(own.measure_formula), own.definitions()
    if stray := set(own.measure_labels) - set(formula.names):
        raise InputError(
            f"The formula '{formula.text}' does not use the label '{min(stray)}'. Add it."
        )
    if defined:
        check_definitions(defined)
    names = [name for name in formula.names if name not in defined]
    items = read_items(file, names, formula.categories, own.measure_cluster, bool(defined))
    return items.shown.head(0 if items.texts is None else None)


def labelled(
    texts: pd.DataFrame, own: OwnSettings, model: LanguageModel, student: Any = None
) -> pd.DataFrame:
    """Have `annotate` label the texts by the definitions, and give its columns as `LABELS`."""
    found = annotate(texts, own.definitions(), model, student=student)
    parts = []
    for name in own.definitions():
        values = found[name]
        codes = values.cat.codes.where(values.notna()) if values.dtype == "category" else values
        rest = further_columns(found, name)
        parts.append(texts[["item_id"]].assign(name=name, value=codes.astype(float), **rest))
    return pd.concat(parts)


def model_of(
    file: OwnFile, own: OwnSettings, settings: MeasureSettings, labels: pd.DataFrame | None
) -> Model:
    """Read the user's table for their formula, with any `LABELS`."""
    columns: dict[str, pd.Series] = {}
    for name, definition in own.definitions().items():
        assert labels is not None
        rows = labels[labels.name == name].reset_index(drop=True)
        columns |= {name: rows.value, name + CONFIDENCE: rows.confidence}
        if isinstance(definition, Mapping) and isinstance(min(definition), str):
            codes = rows.value.fillna(-1).astype(int)
            columns[name] = pd.Series(pd.Categorical.from_codes(codes, list(definition)))
    asked = settings.family, list(own.measure_labels), settings.terms, own.measure_cluster
    return prepare(replace(file, notes=[]), str(own.measure_formula), *asked, columns)


def next_round(
    model: Model,
    file: OwnFile | None,
    found: Measurement,
    settings: MeasureSettings,
    seed: int,
    name: str,
) -> tuple[pd.DataFrame, str]:
    """Draw the next sheet, as large as any wanted width needs, and say what to do with it."""
    if file is None:
        sheet = draw_sheet(model, settings.sheet_items, seed)
        return (
            sheet,
            f"Have people label the {len(sheet):,} items of {name}, and give it as --human-labels.",
        )
    count, aim = settings.sheet_items, "For narrower intervals"
    if settings.width:
        try:
            count = found.labels_needed(settings.width)
            aim = f"For a width of about {settings.width:g}"
        except InputError as error:  # that width is out of reach, but more labels still help
            aim = f"{error} {aim}"
    try:
        sheet = draw_sheet(model, min(count, MAX_ROWS), seed, read_labels(file, model)[0])
    except InputError as error:  # the estimates stand, though no round can follow
        return draw_sheet(model, 0, seed), f"No further items were drawn. {error}"
    if sheet.empty:
        return sheet, "No more labels are needed." if not count else "No item is left to label."
    return sheet, (
        f"{aim}, have people label the {len(sheet):,} further items of {name}, and paste its rows "
        "under those that they have labelled."
    )


def in_words(own: OwnSettings) -> dict[str, str]:
    """Give each definition as one line."""
    return {
        name: " ".join(f"{level}: {text}" for level, text in said.items())
        if isinstance(said, Mapping)
        else said
        for name, said in own.definitions().items()
    }
