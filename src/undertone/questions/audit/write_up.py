"""What the report says first of an audit, and how the audit was done."""

from typing import Any

from undertone.questions.audit.question import AuditSettings
from undertone.report.contents import Opening
from undertone.report.opening import Facts

SICI = "SICI is a language model's score, from 0 to 1, of how hard a text's stance is to infer."
TERMS = {
    "stance": "Whether a text is in favor of a target, against it, or neither ('none'). The gold "
    "label is the one that people gave.",
    "SICI": "The Stance Inference Complexity Index: a blend of the mean and the largest of seven "
    "dimensions of difficulty.",
    "dimensions": "The target is not named (visibility), the text is about something else (scope), "
    "it is ironic (pragmatics), it needs outside knowledge or missing context, its label can be "
    "disputed (ambiguity), or its tone and stance disagree (polarity gap).",
    "rater": "The model that scores the dimensions. A light rater is a regression that helps it.",
    "majority class": "Always giving the most frequent gold label, which any model should beat.",
    "macro-F1": "The mean F1 score of the three labels, so that a rare label counts as much.",
    "AUC": "How often a score ranks a known high item above a known low one. 0.5 is guessing.",
}
UNCHECKED = (
    "Only {} rated SICI, and it was not checked on these items. Its scores may not measure "
    "difficulty, or the dimensions after which they are named."
)


def opening(facts: Facts[AuditSettings]) -> Opening:
    """Give the answers, and what limits them, for the report's first screen."""
    own, rater = facts.run.own, facts.settings.rater
    if own.stance and not facts.models:
        rated = "The SICI is the one in your table. The answer about it says if it was checked."
    elif own.stance and not own.stance_ratings:
        rated = UNCHECKED.format(rater)
    else:
        rated = f"SICI was rated by {rater}. The answer about it says how that rater's check went."
    return Opening(
        question=f"Where does your stance classifier fail, and why? {SICI}",
        answers=facts.own_answers(),
        trust=["The answers hold for items like these, and take your gold labels as right.", rated],
    )


def terms(facts: Facts[AuditSettings]) -> dict[str, str]:
    """Define the terms of the report's details."""
    return TERMS


def methods(facts: Facts[AuditSettings]) -> str:
    """Write the methods paragraph. Items that are not the user's are described by their source."""
    compared = (
        "We compared our classifier with the majority class, and regressed its errors on SICI "
        "within each gold label and target."
    )
    if not facts.run.own.stance:
        return compared
    rated = "Our items came with their scores on the SICI index [@stance_paper]."
    if facts.models:
        rated = how_rated(facts, "each of our items", facts.settings.light)
    return f"{rated} {compared} {facts.closing('distinct texts')}"


def how_rated(facts: Facts[Any], items: str, light: bool) -> str:
    """Say for a methods paragraph how the settings' rater gave these items their SICI."""
    helped = ", helped by a regression fitted on model-labelled tweets" * light
    return (
        f"We rated {items} on the seven dimensions of the SICI index [@stance_paper], with "
        f"model-written rubrics. The rater was {facts.named(facts.settings.rater)}{helped}."
    )
