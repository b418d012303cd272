"""What the report says first of the empathy study or a user's concept, and how it was done."""

from functools import partial
from typing import Any

import pandas as pd

from undertone.empathy.analysis.evidence import OVER_MATCHED
from undertone.empathy.arms import facets_by_arm
from undertone.empathy.instruments import scale_of
from undertone.empathy.settings import CLASSIFIER, EmpathySettings
from undertone.report.contents import Opening
from undertone.report.findings import estimate
from undertone.report.opening import Facts, from_verdicts, ledger_trust
from undertone.report.verdict import Verdict
from undertone.steering.tuning.comparisons import PROBABILITY
from undertone.steering.tuning.questions import trust_in_words
from undertone.wording import listed

STEERING_TERMS = {
    "direction, vector": "A list of numbers in the space of the model's activations. Steering adds "
    "it to them while the model writes.",
    "strength α": "How much is added, in standard deviations of the training texts along the "
    "direction.",
    "probe": "A linear classifier that reads a property from the activations at one layer.",
    "Cohen's d": "The distance between two groups' means, in standard deviations.",
    "judge": "A language model that scores replies, without being told how they were made.",
    "random direction": "A control: a direction without meaning, which disturbs the model as much "
    "as the real one. 'Matched' ones are scaled to do so.",
    "degenerate": "Of a reply: it is empty, or under half of its tokens are distinct.",
    "AUC": "How often a score ranks a known high text above a known low one. 0.5 is guessing.",
    "coarse, fine control": "Whether a score shows a large known difference, and a small one.",
}
PAPER_TERMS = {
    "facet": "A side of empathy. Resonance is warmth, which the affective score measures. "
    "Recognition is understanding, which the cognitive score measures.",
    "instrument": "Anything that scores a reply: a judge, or the classifier that is trained on "
    "people's labels.",
    "surface score": "What the wording of a text alone predicts. 'Residual' is what remains "
    "beyond it.",
    "ablation": "Taking a direction out of the activations, to see whether the model needs it.",
}


def opening(facts: Facts[EmpathySettings]) -> Opening:
    """Return the study's part of the first screen, from the run's `facts`."""
    if concept := facts.run.own.name_of_concept():
        return _concept_opening(facts, concept)
    probes, effects = facts.of("E1"), facts.read("effects")
    warmer = _beyond_random(facts.of("E7"), facts.of("E5"), effects)
    return Opening(
        question="Can a direction that detects empathy in a language model's activations also "
        "control its replies? Steering adds that direction while the model writes.",
        answers=[
            from_verdicts(
                "Can warmth be read from the activations, beyond word choice?",
                probes[probes.subject.str.endswith("resonance", na=True)],
                _separation,
            ),
            from_verdicts("Does steering make replies warmer?", warmer, partial(_change, effects)),
            from_verdicts(
                "Does it make them more understanding?", facts.of("E9"), partial(_change, effects)
            ),
        ],
        trust=[
            *ledger_trust(facts.claims, "arXiv 2608.24901"),
            *["Only models judged the replies, and no people."] * (not facts.run.returned_sheets),
        ],
    )


def terms(facts: Facts[EmpathySettings]) -> dict[str, str]:
    """Return the meaning of each term in the details of a run with these `facts`."""
    return STEERING_TERMS | ({} if facts.run.own.name_of_concept() else PAPER_TERMS)


def methods(facts: Facts[EmpathySettings]) -> str:
    """Return a paragraph for a paper on what the run with these `facts` did."""
    if concept := facts.run.own.name_of_concept():
        return _concept_methods(facts, concept)
    settings = facts.settings
    steering, prompts = settings.steering, settings.prompts
    instruction = f' The system prompt added "{settings.instruction}"' * bool(settings.instruction)
    return (
        f"Following the empathy paper [@empathy_paper], we probed {facts.named(*settings.models)} "
        f"for two facets of empathy, with {settings.items_per_level} replies at the highest and as "
        f"many at the lowest level of each in {facts.corpus('epitome', 'EPITOME')}. Probes were "
        f"mean differences, scored in {settings.probes.folds} folds after regressing out a surface "
        f"score, against {settings.shuffles} label shuffles. We steered at each facet's best layer "
        f"with a direction fitted by {_method(settings.direction_method)}, at strengths of "
        f"{listed(f'{alpha:g}' for alpha in steering.alphas)} standard deviations. The model "
        f"answered {prompts.emotional} situations from {facts.corpus('esconv', 'ESConv')} and "
        f"{prompts.neutral} neutral prompts greedily, in up to {steering.max_new_tokens} tokens."
        f"{instruction} Each direction was compared with {settings.random_matched.directions} "
        "random ones of equal KL divergence. Replies were scored by "
        f"{facts.named(*settings.judges)} with model-written rubrics, and by a classifier "
        f"fine-tuned from {facts.named(settings.classifier.encoder)}. Each instrument was tested "
        f"on positive and negative controls. {facts.closing('texts or prompts')}"
    )


def _separation(row: Any) -> str:
    return (
        f"In {row.subject.partition(',')[0]}, held-out warm and cold replies lie "
        f"{estimate(row)} standard deviations apart."
    )


def _contrasts(effects: pd.DataFrame, subject: str) -> pd.DataFrame:
    """Return the effects on its own facet for a `subject` "<model>, <arm> by <instrument>"."""
    own = effects[effects.facet == effects.arm.map(facets_by_arm(effects.arm))]
    named = own.model + ", " + own.arm + " by " + own.instrument
    return own[named == subject].set_index("contrast")


def _beyond_random(
    doses: pd.DataFrame, rewrites: pd.DataFrame, effects: pd.DataFrame
) -> pd.DataFrame:
    """E7's verdicts `doses` have no random control, and any disturbance might raise a score."""
    verdicts = doses.verdict.copy()
    void = rewrites.subject[rewrites.verdict == Verdict.UNMEASURABLE]
    for row in doses[doses.verdict == Verdict.HOLDS].itertuples():
        if row.subject.partition(" by ")[0] in set(void):
            verdicts[row.Index] = Verdict.UNMEASURABLE
        elif not _contrasts(effects, row.subject).ci_low[OVER_MATCHED] > 0:
            verdicts[row.Index] = Verdict.INCONCLUSIVE
    return doses.assign(verdict=verdicts)


def _change(effects: pd.DataFrame, row: Any) -> str:
    change, lead = (_contrasts(effects, row.subject).loc[name] for name in ("change", OVER_MATCHED))
    scorer = "a classifier" if change.instrument == CLASSIFIER else change.instrument
    low, high = scale_of(change.instrument)
    return (
        f"On {scorer}'s scale of {low} to {high}, {change.model}'s replies change by "
        f"{estimate(change, '+.2f')}, and by {estimate(lead, '+.2f')} compared with random "
        "directions."
    )


def _concept_opening(facts: Facts[EmpathySettings], concept: str) -> Opening:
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


def _concept_methods(facts: Facts[EmpathySettings], concept: str) -> str:
    own, search, settings = facts.run.own, facts.run.steering_search, facts.settings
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
            f"The method ({listed(map(_method, tried.method))}), the layer "
            f"({listed(map(str, sorted(tried.layer)))}) and the strength were"
        )
    compared, judge = facts.read("concept_comparisons"), settings.judge_of_round
    tested = compared.n[compared.score == "concept"].max()
    gain = f"the score that {facts.named(judge('validation'))} gave"
    if (compared.score == PROBABILITY).any():
        gain = "the probability of the matching answer to A/B questions"
    refits = "" if own.concept_vector else f", {search.refits} refits to resampled texts"
    return (
        f"{fitted} {facts.named(*settings.models)}. {chosen} chosen on validation data by the gain "
        f"in {gain}, with a preference for settings that cost little fluency and relevance. "
        f"{facts.said_of('empathy_concept_trade_off')} The choice was scored once on {tested} "
        f"held-out prompts by {facts.named(judge('test'))}, with a model-written rubric. Replies "
        f"were greedy and had up to {search.max_new_tokens} tokens. The baselines were the "
        f"unsteered model, a system prompt that asks for {concept}, and up to "
        f"{search.random_directions} random directions of equal KL divergence. A gain in the "
        "judge's score had to remain when both replies were scored again at equal length, without "
        "repetitions, the concept's name and the one word that the vector favoured most. "
        f"{facts.closing(f'prompts{refits} and random directions')}"
    )


def _method(name: object) -> str:
    """A file of the user's is given by its name alone."""
    return str(name).rpartition("/")[2].removesuffix(".py").replace("_", " ").replace("pca", "PCA")
