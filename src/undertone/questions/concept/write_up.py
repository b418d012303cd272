"""What the report says first of a user's concept, and how its vector was found."""

from pathlib import PurePath

from undertone.questions.concept.comparisons import PROBABILITY
from undertone.questions.concept.findings import trust_in_words
from undertone.questions.concept.metric_names import REGEX, ClassifierLabel
from undertone.questions.concept.question import ConceptSettings, concept_of
from undertone.questions.concept.refining import REFINED
from undertone.questions.concept.settings import Round
from undertone.report.contents import Opening
from undertone.report.opening import Facts
from undertone.steering.methods import method_in_words
from undertone.wording import counted, listed

STEERING_TERMS = {
    "direction, vector": "A list of numbers in the space of the model's activations. Steering adds "
    "it to them while the model writes.",
    "strength α": "How much is added, in standard deviations of the training texts along the "
    "direction. A trained vector is as it was trained at α = 4.",
    "probe": "A linear classifier that reads a property from the activations at one layer.",
    "Cohen's d": "The distance between two groups' means, in standard deviations.",
    "judge": "A language model that scores replies, without being told how they were made.",
    "random direction": "A control: a direction without meaning, which disturbs the model as much "
    "as the real one. 'Matched' ones are scaled to do so.",
    "degenerate": "Of a reply: it is empty, or under half of its tokens are distinct.",
    "AUC": "How often a score ranks a known high text above a known low one. 0.5 is guessing.",
    "coarse, fine control": "Whether a score shows a large known difference, and a small one.",
}


def opening(facts: Facts[ConceptSettings]) -> Opening:
    """Write the report's first screen."""
    concept = concept_of(facts.run.own).title
    return Opening(
        question=f"Can {listed(facts.settings.models)} be steered towards {concept}, by adding a "
        f"vector to its activations while it writes? {facts.said_of('empathy_concept_trade_off')}",
        answers=facts.own_answers(),
        trust=[
            "The vector and its strength were chosen on one set of prompts, and tested once on "
            "another.",
            trust_in_words(facts.tables["empathy_concept_controls"]),
            "The answers hold for this model and for prompts like these.",
        ],
    )


def terms(facts: Facts[ConceptSettings]) -> dict[str, str]:
    """Define the terms that the report's details use."""
    return STEERING_TERMS


def methods(facts: Facts[ConceptSettings]) -> str:
    """Say what the run did, in a paragraph for a paper."""
    own, search, settings = facts.run.own, facts.settings.search, facts.settings
    concept = concept_of(own).title
    tried = facts.tables["empathy_concept_search"]
    if own.concept_vector:
        fitted = f"We tested a given steering vector for {concept} in"
        chosen = "Its strength was"
    else:
        source = "replies that the model wrote under contrasting system prompts"
        if own.concept or own.concept_pairs:
            source = f"up to {search.texts_per_class} texts of each class"
        fitted = f"From {source}, we fitted steering vectors for {concept} in"
        chosen = (
            f"The method ({listed(map(method_in_words, tried.method))}), the layer "
            f"({listed(map(str, sorted(tried.layer)))}) and the strength were"
        )
        if (facts.read("concept_search").method == REFINED).any():
            chosen = (
                f"In {counted(search.refinements, 'round')}, the best was trained to prefer the "
                f"better of its own sampled replies, none to a test prompt. {chosen}"
            )
    compared = facts.read("concept_comparisons")
    searching, testing = (
        "a score of our own"
        if own.concept_score and search.is_by_score(each)
        else f"{facts.named(each.judge_among(settings.judges))}, with a model-written rubric"
        for each in (Round.VALIDATION, Round.TEST)
    )
    tested = compared.n[compared.score == "concept"].max()
    gain = f"the concept, as measured by {searching}"
    if (compared.score == PROBABILITY).any():
        gain = "the probability of the wanted answer to A/B questions"
    refits = "" if own.concept_vector else f", {search.refits} refits to resampled texts"
    return (
        f"{fitted} {facts.named(*settings.models)}. {chosen} chosen on validation data by the gain "
        f"in {gain}. Settings that cost little fluency and relevance were preferred. "
        f"{facts.said_of('empathy_concept_trade_off')} The choice was scored once on {tested} "
        f"held-out prompts by {testing}. {_own_score(facts)}Replies "
        f"were greedy and had up to {search.max_new_tokens} tokens. The baselines were the "
        f"unsteered model, a system prompt that asks for {concept}, and up to "
        f"{search.random_directions} random directions of equal KL divergence. A gain in the "
        "concept had to remain when both replies were scored again at equal length, without "
        "repetitions, the concept's name and the one word that the vector favoured most"
        f"{', unless our score consisted of that word' * bool(own.concept_score)}. "
        f"{facts.closing(f'prompts{refits} and random directions')}"
    )


def _own_score(facts: Facts[ConceptSettings]) -> str:
    """Name the user's score, if any. The page and the LaTeX escape the whole paragraph."""
    if not (typed := facts.run.own.concept_score):
        return ""
    if typed.startswith(REGEX):
        pattern = typed.removeprefix(REGEX)
        what = f'whether a reply matched the regular expression "{pattern}", ignoring case'
    elif classifier := ClassifierLabel.of(typed):
        what = (
            f'the probability of the label "{classifier.label}" by {facts.named(classifier.model)}'
        )
    else:  # a report is sent on, so it names no folder
        what = f"computed by the function in {PurePath(typed).name}"
    return f"Our score was {what}. "
