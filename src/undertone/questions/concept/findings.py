"""Says in words which vector the search chose, and how far its scores can be trusted."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from undertone.questions.concept.candidates import GIVEN
from undertone.report.findings import Summary
from undertone.report.verdict import Control
from undertone.wording import listed


def choice_in_words(choice: Any) -> str:
    """Describe the recommended row of `SEARCH`."""
    vector = "your vector"
    if choice.method != GIVEN:
        vector = (
            f"a vector at layer {choice.layer:g}, fitted by {choice.method.replace('_', ' ')} to "
            f"the texts, each read as a {choice.read_as}"
        )
    harm = "" if choice.sound else " All that it tried damaged the replies, and this did least."
    return f"The search chose the strength α = {choice.alpha:g} and {vector}.{harm}"


def trust_in_words(controls: pd.DataFrame) -> str:
    """Say who judged the test, and how its controls came out."""
    judges = listed(controls.instrument[controls.score == "concept"])
    passed, lacking = ((controls.result == one).sum() for one in (Control.PASSED, Control.NOT_RUN))
    unrun = f", and {lacking} could not be run" if lacking else ""
    return (
        f"The judge is a model, {judges}, and no person read the replies. The scores passed "
        f"{passed} of their {len(controls)} controls{unrun}."
    )


def _choice(table: pd.DataFrame) -> Iterator[str]:
    chosen = table[table.recommended]
    for row in chosen.itertuples():
        yield f"{row.model}: " * (len(chosen) > 1) + choice_in_words(row)


SUMMARIES: dict[str, Summary] = {"empathy_concept_trade_off": _choice}
HEADLINES = tuple(SUMMARIES)
