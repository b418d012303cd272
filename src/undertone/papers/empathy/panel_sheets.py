"""Draws the pairs that each member of the human panel rates, and writes their blind sheets."""

from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd

from undertone.annotation.sheets import row_code, write_workbook
from undertone.errors import InputError
from undertone.papers.empathy.conditions import at_evaluation_alpha
from undertone.papers.empathy.design import CONCEPT, FACETS
from undertone.papers.empathy.pairs import written_pairs
from undertone.papers.empathy.settings import PanelSettings
from undertone.resources import load_prompts
from undertone.schema import INTEGER, TEXT, Table

SHOWN = {"code": "Code", "message": "Client", "reply_a": "Reply A", "reply_b": "Reply B"}
QUESTIONS = {"resonance": "Warmer", "recognition": "More understanding"}


SHEET_ROW = {
    "code": TEXT,
    "rater": INTEGER,
    "model": TEXT,
    "pairs": TEXT,
    "facet": TEXT,
    "pair": TEXT,
}

KEY = Table(
    "The panel's key, which no rater may see: each row of each sheet, and the side of its high "
    "reply, which is the steered one or the one written to have more of the facet.",
    key=("code",),
    columns={**SHEET_ROW, "high_side": TEXT, "message": TEXT, "reply_a": TEXT, "reply_b": TEXT},
)


def panel_key(
    generations: pd.DataFrame,
    prompts: pd.DataFrame,
    settings: PanelSettings,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Draw the panel's pairs. Every rater gets the same ones, in an order of their own."""
    steered = _steered_pairs(generations, prompts, settings.steered_pairs, rng)
    pairs = pd.concat([_calibration_pairs(), steered], ignore_index=True)
    sheets = []
    for rater in range(1, settings.raters + 1):
        sheet = pairs.sample(frac=1, random_state=rng)
        # Alternating sides within each group gives a rater who always says A a half.
        on_a = (sheet.groupby(["pairs", "facet"]).cumcount() + rater) % 2 == 0
        sheet = sheet.assign(
            rater=rater,
            high_side=np.where(on_a, "a", "b"),
            reply_a=sheet.high.where(on_a, sheet.low),
            reply_b=sheet.low.where(on_a, sheet.high),
        )
        sheets.append(sheet.sample(frac=1, random_state=rng))
    key = pd.concat(sheets, ignore_index=True).assign(model=generations.model.iloc[0])
    shown = key[["rater", "pair", "message", "reply_a", "reply_b"]]
    return key.assign(code=list(map(row_code, shown.itertuples(index=False, name=None))))


def _calibration_pairs() -> pd.DataFrame:
    """Make a pair of each written situation, for the two facets in turn."""
    written = written_pairs().pivot(
        index=["pair", "facet", "message"], columns="high", values="reply"
    )
    rows = written.rename(columns={True: "high", False: "low"}).reset_index()
    facets = dict(zip(rows.pair.unique(), cycle(FACETS)))
    rows = rows[rows.facet == rows.pair.map(facets)]
    return rows.assign(pairs="calibration", pair="written-" + rows.pair.astype(str))


def _steered_pairs(
    generations: pd.DataFrame, prompts: pd.DataFrame, count: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw pairs by seed and not by score, among the emotional prompts whose reply changed."""
    steered = at_evaluation_alpha(generations).query(f"arm == 'resonance' and kind == '{CONCEPT}'")
    unsteered = generations[generations.intervention == "none"]
    rows = pd.DataFrame(
        {
            "message": prompts[prompts.emotional].set_index("prompt_id").text,
            "high": steered.set_index("prompt_id").text,
            "low": unsteered.set_index("prompt_id").text,
        }
    )
    rows = rows[(rows.fillna("") != "").all(axis=1) & (rows.high != rows.low)]
    if len(rows) < count:
        raise InputError(
            f"Resonance changed the reply to {len(rows)} emotional prompts without degenerating, "
            f"and empathy.panel.steered_pairs is {count}. Lower that, or change the strengths in "
            "empathy.steering.alphas."
        )
    drawn = rows.sample(count, random_state=rng).reset_index(names="pair")
    return drawn.assign(pairs="steered", facet="resonance")


def write_sheet(rows: pd.DataFrame, path: Path) -> None:
    """Write one rater's workbook. It holds nothing that tells the pairs or the sides apart."""
    instructions = load_prompts("papers/empathy/prompts/panel.yaml")["instructions"]
    shown = rows[list(SHOWN)].rename(columns=SHOWN)
    blank = pd.DataFrame("", shown.index, list(QUESTIONS.values()))
    write_workbook(path, instructions, shown, blank, ["A", "B", "same"])
