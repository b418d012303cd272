"""What the report says first of an estimate from a model's labels, and how it was made."""

from undertone.annotation.student import in_methods
from undertone.questions.measure.own import in_words
from undertone.questions.measure.settings import MeasureSettings
from undertone.questions.measure.stages import CITED
from undertone.report.contents import Opening
from undertone.report.opening import Facts

TERMS = {
    "corrected": "Made from the model's labels of all items, less its errors as people's labels "
    "of a random sample show them. It is unbiased however poor the model is.",
    "term": "A coefficient of the formula. For a group, it is the difference from the "
    "reference group.",
    "draw weight": "How likely an item was to be drawn for people to label, beside the others.",
    "Krippendorff's alpha": "How far coders agree beyond chance. 0 is chance, and 1 is always.",
}


def opening(facts: Facts[MeasureSettings]) -> Opening:
    """Give the answers, say whose labels they rest on, and what to label next."""
    own = facts.run.own
    trust = ["No person has checked the model's labels."]
    if own.human_labels:
        trust = ["People's labels are taken as the truth, and the formula shows no cause."]
    return Opening(
        question=f"What does the formula '{own.measure_formula}' give, once the errors in the "
        "model's labels are allowed for?",
        answers=facts.own_answers(),
        trust=[*trust, facts.read("summary").next_step.item()],
    )


def terms(facts: Facts[MeasureSettings]) -> dict[str, str]:
    """Explain the terms in the report's details."""
    return TERMS


def methods(facts: Facts[MeasureSettings]) -> str:
    """Write a paragraph for a paper on what the run did."""
    defined = "; ".join(f'{name}, "{text}"' for name, text in in_words(facts.run.own).items())
    labeller = facts.named(facts.settings.labeller)
    first = f"Texts were labelled by {labeller} from these definitions: {defined} " * bool(defined)
    if defined and (taught := in_methods(facts.read("labels"), facts.settings.labeller)):
        first += f"{taught} "
    last = f"All steps were run with Undertone [@undertone], with seed {facts.run.seed}."
    return f"{first}{facts.read('summary').methods.item().replace(CITED, '[@dsl]')} {last}"
