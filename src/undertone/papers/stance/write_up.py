"""What the report says first of the stance study or a user's items, and how it was done."""

from typing import Any

from undertone.annotation.sici.rating import display_name
from undertone.papers.stance.settings import StanceSettings
from undertone.questions.audit.write_up import SCORE_TERMS, SICI, SICI_TERMS, UNCHECKED, how_rated
from undertone.report.contents import Answer, Opening
from undertone.report.findings import estimate
from undertone.report.opening import Facts, from_verdicts, ledger_trust
from undertone.report.verdict import Control
from undertone.wording import listed

TERMS = {
    **SICI_TERMS,
    **SCORE_TERMS,
    "reference set": "Items that a stronger model has rated, against which the rater is checked.",
    "regime": "A third of a corpus by SICI: low, middle or high.",
    "synthetic neutral": "An item that VAST made by pairing a text with an unrelated target. Such "
    "items are rated hard and are easy to answer, so the tests of SICI leave them out.",
    "false attribution, false abstention": "Giving a stance where there is none, and the reverse.",
}


def opening(facts: Facts[StanceSettings]) -> Opening:
    """Give the study's answers, and what limits them, for the report's first screen."""
    if facts.run.own.stance:
        said = {
            "How hard are they?": facts.said_of("examples"),
            "Do models do worse on the harder ones?": facts.said_of("stance_overview"),
            "Does another prompt help?": facts.said_of("stance_interventions"),
        }
        return Opening(
            question=f"How hard is it to infer the stance of your items? {SICI}",
            answers=[Answer(question=asked, text=text) for asked, text in said.items() if text],
            trust=[_rater(facts)],
        )
    return Opening(
        question="How do a model's errors change as a text's stance (for, against or none) gets "
        "harder to infer? The index SICI rates that difficulty from 0 to 1.",
        answers=[
            from_verdicts(
                "Does SICI predict errors better than length and wording do?", facts.of("S3"), _lead
            ),
            from_verdicts("Do answers to hard items crowd onto 'none'?", facts.of("S6"), _rise),
            from_verdicts("Does accuracy bend as SICI rises?", facts.of("S4"), _bends),
        ],
        trust=[*ledger_trust(facts.claims, "arXiv 2606.13189"), _rater(facts)],
    )


def terms(facts: Facts[StanceSettings]) -> dict[str, str]:
    """Define the terms of the report's details."""
    return TERMS


def methods(facts: Facts[StanceSettings]) -> str:
    """Write the methods paragraph, on what this run did."""
    settings, own = facts.settings, facts.run.own
    size = f"up to {settings.items_per_corpus:,}" if settings.items_per_corpus else "all"
    corpora = f"{facts.corpus('semeval2016', 'SemEval-2016')} and {facts.corpus('vast', 'VAST')}"
    items = "each of our items" if own.stance else f"{size} test items of each of {corpora}"
    sentences = [how_rated(facts, items, settings.has_light_rater(settings.rater))]
    if "stance_regimes" in facts.tables:
        calibrated = [name for name in settings.predictors if name in settings.calibrate_labels_of]
        tried = facts.tables["stance_interventions"].method.map(display_name)
        sentences += [
            f"Stance was predicted zero-shot by {facts.named(*settings.predictors)}.",
            *[f"We applied batch calibration to the labels of {listed(calibrated)}."]
            * bool(calibrated),
            "We regressed correctness on SICI with two breakpoints, and tested them against a line "
            "and a cubic by a wild bootstrap, within gold labels and targets.",
            "The regimes that we compared were each corpus's thirds by SICI. These tests left out "
            "VAST's synthetic neutrals.",
            f"With {settings.predictors[0]} we compared {tried.nunique()} prompting methods "
            f"({listed(tried)}) with the zero-shot prompt, by McNemar's test with Holm's "
            "correction.",
        ]
    return " ".join([*sentences, facts.closing("distinct texts")])


def _lead(row: Any) -> str:
    return f"For {row.subject}, its lead in AUC is {estimate(row, '+.2f')}."


def _rise(row: Any) -> str:
    return (
        f"For {row.subject} on hard items, 'none' leads by {estimate(row, '+.2f')}. That is the "
        "lesser of its leads over either stance, and over its own share on easy items."
    )


def _bends(row: Any) -> str:
    return (
        f"For {row.subject}, two bends change the variance explained by "
        f"{estimate(row, '+.3f')}, beside a straight line. A bend need not be a sharp threshold."
    )


def _rater(facts: Facts[StanceSettings]) -> str:
    rater, rows = facts.settings.rater, facts.tables.get("stance_reliability")
    if rows is not None:
        rows = rows[(rows.statistic == "auc") & (rows.raters == rater)]
    if rows is None or (rows.result == Control.NOT_RUN).all():
        return UNCHECKED.format(rater)
    passed = int((rows.result == Control.PASSED).sum())
    return f"The model that rated difficulty, {rater}, passed {passed} of its {len(rows)} controls."
