"""What the report says first of an audit, and how the audit was done."""

from typing import Any

from undertone.questions.audit.question import FIRST_FINDINGS, AuditSettings, plan
from undertone.report.contents import Opening
from undertone.report.opening import Facts
from undertone.report.rendering import with_examples
from undertone.stats.subgroups import FALSE_DISCOVERIES

SICI = "SICI is a language model's score, from 0 to 1, of how hard a text's stance is to infer."
SICI_TERMS = {
    "stance": "Whether a text is in favor of a target, against it, or neither ('none'). The gold "
    "label is the one that people gave.",
    "SICI": "The Stance Inference Complexity Index: a blend of the mean and the largest of seven "
    "dimensions of difficulty.",
    "dimensions": "The target is not named (visibility), the text is about something else (scope), "
    "it is ironic (pragmatics), it needs outside knowledge or missing context, its label can be "
    "disputed (ambiguity), or its tone and stance disagree (polarity gap).",
    "rater": "The model that scores the dimensions. A light rater is a regression that helps it.",
    "AUC": "How often a score ranks a known high item above a known low one. 0.5 is guessing.",
}
SCORE_TERMS = {
    "majority class": "Always giving the most frequent gold label, which any model should beat.",
    "macro-F1": "The mean F1 score of the labels, so that a rare label counts as much.",
}
SLICE_TERMS = {
    "gold label": "The label that you gave an item, against which a prediction is right or wrong.",
    "topic": "A cluster of texts with like embeddings, named by its most typical words. "
    "audit_slice_items.parquet lists its items.",
    "excess": "A slice's error rate, less that of all the items with its gold labels.",
}
UNCHECKED = (
    "Only {} rated SICI, and it was not checked on these items. Its scores may not measure "
    "difficulty, or the dimensions after which they are named."
)


def opening(facts: Facts[AuditSettings]) -> Opening:
    """Give the first findings, the answers, and what limits them, for the report's first screen."""
    has_sici, highlights = plan(facts.settings).has_sici, facts.tables["audit_highlights"]
    trust = [
        "The answers hold for items like these, and take your gold labels as right. A slice shows "
        "where errors are, and not what causes them."
    ]
    return Opening(
        question="Where does your classifier fail? A slice is a group of items that share a value, "
        "a word or a topic. Each one here was found on half of the items, and confirmed on the "
        f"other half. {SICI * has_sici}".strip(),
        findings=with_examples(highlights[highlights["rank"] <= FIRST_FINDINGS]),
        answers=facts.own_answers(),
        trust=[*trust, *[_who_rated(facts)] * has_sici],
    )


def _who_rated(facts: Facts[AuditSettings]) -> str:
    own, rater = facts.run.own, plan(facts.settings).rater
    if not rater and (own.stance or own.audit):
        return "The SICI is the one in your table. The answer about it says if it was checked."
    if rater and not own.stance_ratings:
        return UNCHECKED.format(rater)
    return f"SICI was rated by {facts.settings.rater}. The answer about it says how its check went."


def terms(facts: Facts[AuditSettings]) -> dict[str, str]:
    """Define the terms of the report's details."""
    return SLICE_TERMS | SCORE_TERMS | (SICI_TERMS if plan(facts.settings).has_sici else {})


def methods(facts: Facts[AuditSettings]) -> str:
    """Write the methods paragraph. Items that are not the user's are described by their source."""
    planned, own = plan(facts.settings), facts.run.own
    topics = f", clusters of {facts.named(planned.encoder)} embeddings" if planned.encoder else ""
    sentences = [
        "We compared our classifier with the majority class. We searched for slices with more "
        f"errors than their gold labels explain, by metadata, length, words, phrases{topics} and "
        "pairs of these. Each half of the items nominated slices, which the other half tested at a "
        f"false discovery rate of {FALSE_DISCOVERIES:.1%}.",
        "We regressed its errors on SICI within each gold label and target." * planned.has_sici,
    ]
    if own.stance or own.audit:
        rated = (
            "Our items came with their scores on the SICI index [@stance_paper]." * planned.has_sici
        )
        if planned.rater:
            rated = how_rated(facts, "each of our items", facts.settings.light)
        sentences = [rated, *sentences, facts.closing("distinct texts")]
    return " ".join(filter(None, sentences))


def how_rated(facts: Facts[Any], items: str, light: bool) -> str:
    """Say for a methods paragraph how the settings' rater gave these items their SICI."""
    helped = ", helped by a regression fitted on model-labelled tweets" * light
    return (
        f"We rated {items} on the seven dimensions of the SICI index [@stance_paper], with "
        f"model-written rubrics. The rater was {facts.named(facts.settings.rater)}{helped}."
    )
