"""Says in words which vector the search chose, and how far its scores can be trusted."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from undertone.questions.concept.candidates import GIVEN
from undertone.questions.concept.refining import REFINED
from undertone.report.findings import Summary, change, number
from undertone.report.verdict import Control
from undertone.steering.methods import PREFERENCE, method_in_words
from undertone.wording import listed


def choice_in_words(choice: Any) -> str:
    """Describe the recommended row of `SEARCH`."""
    harm = "" if choice.sound else " All that it tried damaged the replies, and this did least."
    if pd.notna(inherent := getattr(choice, "inherent", None)):
        harm += f" A loss of {inherent} was allowed, as the texts that it aims for have it too."
    return f"The search chose the strength α = {choice.alpha:g} and {_vector(choice)}.{harm}"


def _vector(choice: Any) -> str:
    if choice.method == GIVEN:
        return str(choice.candidate)
    if choice.method == REFINED:
        source = method_in_words(choice.candidate.removeprefix(f"{REFINED} from ").split(",")[0])
        return f"a vector that was fitted by {source} and then trained on the model's replies"
    if choice.method == PREFERENCE:
        return (
            f"a vector at {choice.candidate.partition(', ')[2]}, trained to prefer the high texts"
        )
    return (
        f"a vector at layer {choice.layer:g}, fitted by {choice.method.replace('_', ' ')} to "
        f"the texts, each read as a {choice.read_as}"
    )


def side_effects_in_words(panel: pd.DataFrame) -> str:
    """Name the side effects whose intervals leave out zero."""
    moved = panel[(panel.ci_low > 0) | (panel.ci_high < 0)].rename(columns={"change": "value"})
    count = f"Of {len(panel)} possible side effects, "
    if moved.empty:
        return f"{count}none shows. A small one may hide in its interval."
    said = (f"{r.measure} by {change(r)} from {number(r.unsteered)}" for r in moved.itertuples())
    return f"{count}the vector changes {listed(said)}."


def trust_in_words(controls: pd.DataFrame) -> str:
    """Say who judged the test, and how its controls came out."""
    judges = listed(controls.instrument[controls.score == "concept"])
    passed, lacking = ((controls.result == one).sum() for one in (Control.PASSED, Control.NOT_RUN))
    unrun = f", and {lacking} could not be run" if lacking else ""
    return (
        f"The concept was scored by {judges}, and no person read the replies. The scores passed "
        f"{passed} of their {len(controls)} controls{unrun}."
    )


def _choice(table: pd.DataFrame) -> Iterator[str]:
    chosen = table[table.recommended]
    for row in chosen.itertuples():
        yield f"{row.model}: " * (len(chosen) > 1) + choice_in_words(row)


def _side_effects(table: pd.DataFrame) -> Iterator[str]:
    for model, panel in (by_model := table.groupby("model", sort=False)):
        yield f"{model}: " * (len(by_model) > 1) + side_effects_in_words(panel)


SUMMARIES: dict[str, Summary] = {
    "empathy_concept_trade_off": _choice,
    "concept_side_effects": _side_effects,
}
HEADLINES = tuple(SUMMARIES)
