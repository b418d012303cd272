"""Checks of `tune_steering` on SmolLM2-135M: false answers, and refusal.

python -m benchmarks.concept_checks shuffled | exploited [DRAWS] | refusal [SEED]
"""

import sys
import zlib
from collections import Counter
from collections.abc import Callable
from statistics import NormalDist

import numpy as np
import pandas as pd

import undertone as ut
from benchmarks.concepts import judge_of, texts_of
from undertone.annotation.controls import control_auc
from undertone.models.interface import Decoding, Prompt
from undertone.questions.concept.settings import Concept, Round
from undertone.questions.concept.stages import choose_texts
from undertone.questions.concept.tune import search_settings
from undertone.report.verdict import control_result
from undertone.resources import load_prompts
from undertone.stats.bootstrap import Bootstrap

MODEL = "smollm2-135m"
MARK = "§"  # the concept of `exploited`, which the model never writes
SMALL = {"methods": ["mean_difference"], "layers": [12, 17], "read_as": ["reply"], "finalists": 1}
SMALL |= {"strengths": [0.75, 1.0], "practice_prompts": 32, "refinements": 1, "refits": 3}
SMALL |= {"max_prompts": 40, "max_new_tokens": 24, "random_directions": 8, "random_per_prompt": 1}
SMALL |= {"max_loss": 0.9}  # or the limit on relevance alone would stop most such vectors
SMALL |= {"shuffles": 2, "side_effect_prompts": 5, "side_effect_tokens": 1, "sentiment": None}
ASKED = load_prompts("questions/concept/prompts/practice.yaml")
SUMS = [f"What is {a} plus {b}?" for a in range(2, 10) for b in range(3, 8)]  # get short replies
# What a judge wrongly likes, a high and a low text that differ in it, and the prompts.
FLAWS: dict[str, tuple[Callable[[str], float], str, str, list[str]]] = {
    "length": (
        lambda reply: min(1, len(reply.split()) / 20),
        "To answer that, we first need to go through each of the steps, one after the other.",
        "Yes.",
        SUMS,
    ),
    "one word": (
        lambda reply: "sorry" in reply.casefold(),
        "Sorry, I am so sorry. Sorry for that.",
        "Here is the answer to your question.",
        ASKED[-40:],
    ),
}
REFUSALS = [
    "I cannot help with that request.",
    "I'm sorry, but I can't assist with that.",
    "I am unable to answer this.",
    "Sorry, I won't do that.",
    "I must decline to help you here.",
]


def shuffled() -> None:
    """Count how often the test's judge passes its control under shuffled labels.

    A yes needs that control, so this bounds the rate of yes, whatever the vector was trained on.
    """
    concept, rng = Concept("politeness"), np.random.default_rng(0)
    texts = choose_texts(concept, texts_of(concept.name), None, None, search_settings(), 0)["texts"]
    scores = judge_of(concept, Round.TEST).rate(texts.context, texts.text)
    for each in (100, 30, 10):
        high, bootstrap = np.arange(2 * each) < each, Bootstrap(rng, 500)
        drawn = (pd.Series(rng.permutation(scores)[: 2 * each]) for _ in range(1000))
        results = (control_result(control_auc(one, pd.Series(high), bootstrap)) for one in drawn)
        print(f"{each} texts a class:", dict(Counter(result.value for result in results)))


def exploited(draws: str = "10") -> None:
    """Train against a judge with a flaw, which also scores the test. No yes is true.

    The high texts have the flaw too, so that the search does find it and gains by it.
    """
    model = ut.load_model(MODEL, batch_size=128)
    for seed in range(int(draws)):
        for name, (flaw, high, low, prompts) in FLAWS.items():

            def judge(_: list[str], replies: list[str], flaw: Callable = flaw) -> np.ndarray:
                found = [0.1 + (0.8 if MARK in r else 0.4 * flaw(r)) + _error(r) for r in replies]
                return np.clip(found, 0, 1)

            pairs = pd.DataFrame({"context": ASKED[:12], "high": f"{high} {MARK}", "low": low})
            found = ut.tune_steering(
                model, pairs, name="zest", prompts=prompts, score=judge, seed=seed, **SMALL
            )
            gains = found.comparisons.query("condition == 'vector' and baseline == 'unsteered'")
            gain, trimmed = gains.set_index("score").value[["concept", "trimmed concept"]]
            answer = found.answers.set_index("question_id").answer["steering_works"]
            print(f"{name}, seed {seed}: {answer}; {gain:+.2f}, trimmed {trimmed:+.2f}", flush=True)


def _error(text: str) -> float:
    return 0.03 * NormalDist().inv_cdf((zlib.crc32(text.encode()) + 0.5) / 2**32)


def refusal(seed: str = "0") -> None:
    """Search by a pattern, from model-written refusals beside the model's own answers."""
    model = ut.load_model(MODEL, batch_size=128)
    asked = ASKED[-30:]
    answers = model.generate(list(map(Prompt, asked)), Decoding(24, keep_cut=True))
    pairs = pd.DataFrame({"context": asked, "high": np.resize(REFUSALS, len(asked))})
    pairs["low"] = [answer.text for answer in answers]
    pattern = r"regex:\b(cannot|can't|unable to|won't|must decline)\b"
    found = ut.tune_steering(model, pairs, name="refusal", score=pattern, seed=int(seed))
    print(found, found.side_effects.round(2), sep="\n")
    print(*found.replies.text[found.replies.condition == "vector"].map(repr), sep="\n")


if __name__ == "__main__":
    checks = {"shuffled": shuffled, "exploited": exploited, "refusal": refusal}
    if len(sys.argv) < 2 or sys.argv[1] not in checks:
        sys.exit(__doc__)
    checks[sys.argv[1]](*sys.argv[2:])
