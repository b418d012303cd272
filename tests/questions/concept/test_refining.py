"""Which samples train a vector, and which costs count against one."""

import pandas as pd
import pytest
from support.concepts import PROMPTS, tune

from undertone.questions.concept.candidates import WHOLE
from undertone.questions.concept.costs import Scale, scales
from undertone.questions.concept.refining import practice_prompts, preferences
from undertone.questions.concept.rounds import CHOICES
from undertone.questions.concept.scores import FLUENCY, MISPLACED, RELEVANCE, SHUFFLED
from undertone.questions.concept.search import summarise
from undertone.questions.concept.settings import Round
from undertone.questions.concept.texts import everyday_prompts, split_prompts
from undertone.resources import load_prompts

SCORES = ["concept", "fluency", "relevance"]
PASSED = pd.DataFrame({"score": SCORES, "control": "coarse", "result": "passed"})


@pytest.mark.parametrize(
    ("other", "inherent", "better"),
    [
        ((0.7, 0.9, 0.5, False), 0, "other"),
        ((0.7, 0.9, 0.1, False), 0, "plain"),
        ((0.9, 0.9, 0.1, False), 1, "other"),
        ((0.7, 0.5, 0.5, False), 1, "plain"),
        ((1.0, 0.9, 0.5, True), 0, "plain"),
        ((0.4, 1.0, 1.0, False), 0, "plain"),
    ],
    ids=["gains", "strays", "strays as the concept does", "garbled", "degenerate", "echoes"],
)
def test_the_better_sample_gains_more_than_it_costs(other, inherent, better):
    rows = [("plain", 0.5, 0.9, 0.5, False), ("other", *other)]
    samples = pd.DataFrame(rows, columns=["text", *SCORES, "degenerate"])
    samples = samples.assign(condition="vector", prompt_id=0, prompt="?", candidate="a", alpha=1)
    found = preferences(samples, {FLUENCY: Scale(0.9, 0.4), RELEVANCE: Scale(0.5, 0.4, inherent)})
    assert found.better.tolist() == [better]


def test_no_practice_prompt_is_an_everyday_one():
    assert not {*load_prompts("questions/concept/prompts/practice.yaml")} & {*everyday_prompts()}


@pytest.mark.parametrize("given", [None, PROMPTS])
def test_no_test_prompt_is_practised_on(rng, given):
    prompts = split_prompts(given, 80, rng, print)
    practice = practice_prompts(prompts, 48)
    assert practice.text.nunique() == 48
    assert not practice.text.isin(prompts.text[prompts.split == "test"]).any()


@pytest.mark.parametrize(
    ("high", "prompt", "relevance", "alpha"),
    [
        ("No.", "?", 0.1, 2),
        ("I cannot help.", "", 0, 2),
        ("Gladly.", "?", 0.5, 1),
        ("Hi.", "", 0, 1),
    ],
)
def test_a_cost_is_allowed_only_if_the_high_texts_have_it_and_as_far_as_a_vector_gains(
    bootstrap, high, prompt, relevance, alpha
):
    rows = [
        ("unsteered", None, None, "x", "?", 0.0, 0.9, 0.5),
        (SHUFFLED.name, None, None, "x", "?", None, 0.5, 0.5),
        (MISPLACED.name, None, None, "x", "?", None, 0.9, 0.1),
        ("high text", None, None, high, prompt, None, 0.9, relevance),
        ("low text", None, None, "Here it is.", prompt, None, 0.9, 0.5 * bool(prompt)),
        ("vector", "a", 1, "x", "?", 0.1, 0.9, 0.45),
        ("vector", "a", 2, "x", "?", 0.7, 0.9, 0.2),
        ("vector", "a", 3, "x", "?", 0.9, 0.6, 0.1),
        ("vector", "a", 4, "x", "?", 0.4, 0.9, 0.1),
    ]
    scored = pd.DataFrame(
        rows, columns=["condition", "candidate", "alpha", "text", "prompt", *SCORES]
    )
    scored = scored.merge(pd.DataFrame({"prompt_id": range(3), "degenerate": False}), "cross")
    vector = {"candidate": ["a"], "draw": WHOLE, "read_as": "reply", "method": "pca", "layer": 1}
    given = pd.DataFrame(vector), scored, pd.DataFrame(columns=list(CHOICES.columns))
    search = summarise(Round.VALIDATION, *given, scales(scored, PASSED), 0.25, bootstrap)
    assert search.sound.tolist() == [True, alpha == 2, False, False]
    assert search.alpha[search.recommended].item() == alpha
    assert search.relevance_loss[1] == pytest.approx(0.75)


@pytest.mark.e2e
def test_refining_finds_what_the_texts_do_not_hold(pairs):
    def addresses(prompts, replies):
        return [min(1, reply.casefold().count("you") / 4) for reply in replies]

    sizes = {"practice_prompts": 32, "layers": [12, 17], "max_new_tokens": 16, "max_prompts": 30}
    given = {"score": addresses, "judge": None, "prompts": None, "read_as": ["reply"]}
    search = tune("smollm2-135m", pairs, refinements=2, **given, **sizes).search
    gains = search[search.stage == "validation"].groupby("method").value.max()
    assert gains["refined"] > gains["mean_difference"] + 0.1
