"""Reads the sheets that the human panel sends back, and estimates what it preferred."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from undertone.annotation.controls import MIN_PER_GROUP
from undertone.annotation.sheets import CODE, read_filled
from undertone.errors import InputError
from undertone.inputs.tables.columns import Column
from undertone.inputs.tables.sources import TEXT_SUFFIXES, WORKBOOK_SUFFIXES, OwnFile
from undertone.papers.empathy.panel_sheets import SHEET_ROW
from undertone.report.verdict import Control, control_result
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.association import ordinal_alpha
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate
from undertone.stats.repeats import widen_for_seeds

ENCODINGS = {b"\xef\xbb": "utf-8", b"\xff\xfe": "utf-16"}  # by the byte-order mark
MAX_BYTES = 10 * 2**20
QUESTIONS = {"resonance": "warmer", "recognition": "more_understanding"}
SPELLINGS = {"a": "a", "b": "b", "reply a": "a", "reply b": "b"}
SPELLINGS |= dict.fromkeys(["same", "the same", "tie", "equal", "="], "same")

ANSWERS = Table(
    "The returned answers: 1 for the high reply, 0 for the low one, a half for 'same', and null "
    "where the cell was blank.",
    key=("code", "question"),
    columns={**SHEET_ROW, "question": TEXT, "preferred": Nullable(NUMBER)},
)
PREFERENCES = Table(
    "How often the panel chose the high reply as warmer (resonance) or more understanding "
    "(recognition), with 95% intervals over pairs and raters. The model-written calibration pairs "
    "are the panel's control. Agreement is Krippendorff's ordinal α, which is low or undefined "
    "when nearly all answers are alike, and how often two raters give the same answer.",
    key=("pairs", "facet"),
    columns={
        "model": TEXT,
        "pairs": TEXT,
        "facet": TEXT,
        "raters": INTEGER,
        "n": INTEGER,
        "blank": INTEGER,
        **ESTIMATE,
        "alpha": Nullable(NUMBER),
        "same_answer": Nullable(NUMBER),
        "result": TEXT,
    },
)


def read_returns(paths: Sequence[Path], key: pd.DataFrame) -> pd.DataFrame:
    """Read the raters' answers. A row's code says whose it is, so a file may have any name.

    Every rater who answered gets a row for each pair and question, which is null for a blank.
    """
    rows = pd.concat(map(_read_file, paths), ignore_index=True)
    _refuse(
        rows[~rows.code.isin(key.code)],
        "the code '{code}' is not in this run's key. Restore it if it was edited. Otherwise the "
        "sheet is of another run: use that run's name, seed and settings",
    )
    answered = rows.dropna(subset="answer")
    twice = answered[answered.duplicated(["code", "question"], keep=False)]
    _refuse(
        twice.assign(again=twice.groupby(["code", "question"]).place.transform("last")),
        "the pair '{code}' is answered again in {again}. Keep one of the two, and give each rater "
        "a sheet of their own",
    )
    if answered.empty:
        raise InputError(
            f"No sheet in {paths[0].parent} has an answer. Put the filled sheets there, or unset "
            "returned_sheets."
        )
    raters = key.rater[key.code.isin(answered.code)]
    asked = key[key.rater.isin(raters)].merge(pd.DataFrame({"question": list(QUESTIONS)}), "cross")
    table = asked.merge(answered, "left", ["code", "question"])
    chose_high = (table.answer == table.high_side).astype(float).mask(table.answer == "same", 0.5)
    return table.assign(preferred=chose_high.where(table.answer.notna()))


class _Returned(OwnFile):
    """A returned sheet, for which no setting can say how it is to be read."""

    @cached_property
    def format(self) -> str:
        return self.path.suffix.casefold().replace(".xlsm", ".xlsx")

    def column_remedy(self, column: str) -> str:
        return "give it the header that the blank sheet has"


def _read_file(path: Path) -> pd.DataFrame:
    file = _Returned("returned_sheets", path, {}, {})
    if file.format not in (*WORKBOOK_SUFFIXES, *TEXT_SUFFIXES) or path.stat().st_size > MAX_BYTES:
        raise InputError(
            f"{path} is no sheet of at most {MAX_BYTES // 2**20} MB. Save it as .xlsx, .ods or "
            ".csv, or move it out of the folder."
        )
    # Only codes and answers are read, which are ASCII in every code page that Excel writes.
    file = replace(file, encoding=ENCODINGS.get(path.read_bytes()[:2], "latin-1"))
    asked = {column: Column(column, required=True) for column in QUESTIONS.values()}
    cells = read_filled(file, [CODE | asked]).cells
    rows = cells.assign(place=list(map(file.locate, cells.index))).melt(
        ["place", "code"], var_name="column", value_name="typed"
    )
    answers = rows.typed.str.casefold().str.rstrip(".").map(SPELLINGS)
    _refuse(
        rows[answers.isna() & (rows.typed != "")],
        "column '{column}' has '{typed}' for the pair '{code}'. Write A, B or same, or nothing",
    )
    questions = {column: facet for facet, column in QUESTIONS.items()}
    return rows.assign(question=rows.column.map(questions), answer=answers)


def _refuse(wrong: pd.DataFrame, problem: str) -> None:
    if len(wrong):
        raise InputError(f"{{place}}: {problem}.".format_map(wrong.iloc[0].to_dict()))


def preferences(answers: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Estimate how often the panel chose the high reply.

    A calibration pair counts on the question that it was written for, and a steered one on both.
    """
    counted = answers[(answers.pairs == "steered") | (answers.facet == answers.question)]
    rows = []
    for (model, pairs, facet), group in counted.groupby(["model", "pairs", "question"]):
        table = group.pivot(index="pair", columns="rater", values="preferred")
        table = table.dropna(how="all").dropna(how="all", axis=1)
        rate = _rate(table, bootstrap)
        rows.append(
            {
                "model": model,
                "pairs": pairs,
                "facet": facet,
                "raters": table.shape[1],
                "n": group.preferred.count(),
                "blank": group.preferred.isna().sum(),
                **rate._asdict(),
                "alpha": ordinal_alpha(table.to_numpy(float)),
                "same_answer": _share_of_equal_answers(table.to_numpy(float)),
                "result": control_result(rate) if pairs == "calibration" else Control.NOT_NEEDED,
            }
        )
    return pd.DataFrame(rows)


def _rate(table: pd.DataFrame, bootstrap: Bootstrap) -> Estimate:
    """Resample the pairs. Raters are too few for that, so they widen the interval as seeds do."""
    by_pair = table.mean(axis=1)
    if len(by_pair) < MIN_PER_GROUP:
        return Estimate(by_pair.mean(), np.nan, np.nan)
    widened = widen_for_seeds(bootstrap.mean(by_pair), table.mean(axis=0))
    return Estimate(*np.clip(widened, 0, 1))


def _share_of_equal_answers(table: np.ndarray) -> float:
    """Measure how often two raters of a pair agree. Unlike α, it is defined when all agree."""
    first, second = np.triu_indices(table.shape[1], k=1)
    gaps = (table[:, first] - table[:, second]).ravel()
    return float(pd.Series(gaps).dropna().eq(0).mean())
