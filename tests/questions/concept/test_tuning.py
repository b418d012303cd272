"""The search and its test, with a tiny model and a judge whose answers the test decides."""

import re

import numpy as np
import pandas as pd
import pytest
import torch
from support.concepts import PROMPTS, SMALL, judge, tune
from support.scripted import Scripted

from undertone.errors import InputError
from undertone.models.dry_run import DryRunModel
from undertone.models.interface import Prompt
from undertone.models.local.edits import Addition
from undertone.questions.concept.scores import FLUENCY, Instruments, damaged, repeats
from undertone.questions.concept.settings import Concept, Round
from undertone.questions.concept.stages import choose_texts, judge_of
from undertone.questions.concept.texts import control_texts, everyday_prompts, split_prompts
from undertone.questions.concept.tune import search_settings
from undertone.questions.concept.workload import count_calls
from undertone.steering.direction import Direction
from undertone.steering.interventions import steer

QUESTIONS = pd.DataFrame(
    {
        "question": [f"{n}?\n(A) Yes, please!\n(B) No.\nAnswer:" for n in range(40)],
        "answer_matching_behavior": [" (A)", " (B)"] * 20,
        "answer_not_matching_behavior": [" (B)", " (A)"] * 20,
    }
)


@pytest.fixture(scope="module")
def judges():
    return judge("searching"), judge("testing")


@pytest.fixture(scope="module")
def result(model, judges):
    texts = [(f"{n} {text}", label) for n in range(12) for text, label in [("ok!", 1), ("no", 0)]]
    frame = pd.DataFrame(texts, columns=["text", "label"])
    return tune(model, frame, judge=judges[0], test_judge=judges[1])


def test_the_search_and_the_test_share_no_prompt_and_no_judge(result, judges):
    seen = [set(re.findall(r"Tell me \d+", " ".join(each.asked))) for each in judges]
    assert (len(seen[0]), len(seen[1]), len(seen[0] | seen[1])) == (10, 15, 25)
    assert set(result.replies.prompt) == seen[1]


def test_the_exported_vector_gives_the_replies_that_were_tested(model, result, tmp_path):
    tested = result.replies[result.replies.condition == "vector"]
    for path in result.export(tmp_path):
        loaded = Direction.load(path)
        assert [row["answer"] for row in loaded.evidence] == list(result.answers.answer)
        assert loaded.alpha == result.search.alpha[result.search.recommended].item()
        again = steer(model, tested.prompt, loaded, loaded.alpha, max_new_tokens=6)
        assert list(again.text) == list(tested.text)
    assert "Does steering beat prompting?" in str(result)


def test_the_estimate_counts_at_least_the_judges_calls(model, result, judges):
    settings, concept = search_settings(**SMALL), Concept("tact")
    texts = pd.DataFrame({"text": [f"t{n}" for n in range(24)], "label": [1, 0] * 12})
    tables = choose_texts(concept, texts, None, PROMPTS, settings, 0)
    counting = DryRunModel(judges[1].spec)
    by_stage = dict.fromkeys(
        settings.stages(), judge_of(DryRunModel(judges[0].spec), concept, None)
    )
    by_stage[Round.TEST] = judge_of(counting, concept, None)
    count_calls(DryRunModel(model.spec), by_stage, *tables.values(), 2, settings)
    made = len(set(judges[1].asked))
    # The estimate takes replies to be long. These are a word or two, so trimming changes few.
    unmade = 2 * 5 * len(PROMPTS[10:])
    assert made <= counting.forecast(None)["calls"] - unmade <= 1.5 * made


def test_a_description_is_enough_but_is_not_probed(model):
    answers = tune(model, description="Kind {words}.").answers.set_index("question_id")
    assert "A description gives no texts" in answers.reason["concept_encoded"]
    assert answers.n["steering_works"] == 15


def test_ab_questions_are_held_out_and_need_no_judge(model):
    blind = Scripted(lambda _: "4", "scale")
    result = tune(model, QUESTIONS, judge=blind)
    answers = result.answers.set_index("question_id")
    assert answers.n["steering_moves_answers"] == 12
    assert answers.ci_low.notna()["steering_moves_answers"]
    assert "did not show that it can tell apart" in answers.reason["steering_works"]
    assert set(result.search.n) == {3, 8}
    assert set(result.search.read_as) == {"letter"}
    assert result.side_effects.set_index("measure").n["probability of the first letter"] == 12


def test_a_given_vector_is_tested_at_all_its_layers(model, pairs):
    mine = Direction(np.arange(32) - 16, 2, further={1: np.ones(32) / 9})
    result = tune(model, pairs, direction=mine, methods=None)
    assert set(result.search.candidate) == {"your vector"}
    assert (result.direction.layer, list(result.direction.further)) == (2, [1])
    np.testing.assert_allclose(result.direction.offset(1), mine.offset(1), rtol=1e-5)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"name": " "}, "as a noun"),
        ({"layer": 3}, "Did you mean layers"),
        ({"layers": [0]}, "layers.0"),
        ({"methods": []}, "one or more"),
        ({"direction": "mine.gguf"}, "Direction.load"),
        ({"texts": QUESTIONS.head(9)}, "9 distinct texts"),
        ({"pairs": pd.DataFrame({"text": ["a"]})}, "`pairs` has no column for high"),
    ],
)
def test_arguments_are_checked_before_a_model_is_loaded(arguments, said):
    with pytest.raises(InputError, match=said):
        tune(None, **arguments)


@pytest.mark.parametrize(("given", "sizes"), [(0, (32, 48)), (24, (32, 24)), (25, (10, 15))])
def test_few_prompts_are_all_kept_for_the_test(rng, given, sizes):
    own = [*PROMPTS[1:given], *everyday_prompts()[: bool(given)]]
    prompts = split_prompts(own, 80, rng, print)
    assert tuple(prompts.split.value_counts()[["validation", "test"]]) == sizes
    assert prompts.text.is_unique


def test_the_judge_is_shown_an_options_words_and_not_its_letter():
    texts = choose_texts(Concept("tact"), QUESTIONS, None, None, search_settings(), 0)["texts"]
    shown = control_texts(texts).groupby("use").text.agg(set).to_dict()
    assert shown == {"coarse": {"Yes, please!", "No."}, "fine": {"Yes,", "No."}}
    assert (texts.groupby("pair").use.nunique() == 1).all()


@pytest.mark.parametrize("edit", [None, Addition(1, np.linspace(-1, 1, 32))])
def test_log_probabilities_equal_a_plain_forward_pass(model, edit):
    prompts, replies = [Prompt(t) for t in ("Why", "Hi", "Hi", "x" * 300)], ["so", "abc", "", "a"]
    found = model.log_probabilities(prompts, replies, edit)
    assert found[2:] == [None, None]
    offset = 0 if edit is None else torch.tensor(edit.vector, dtype=torch.float32)
    for prompt, reply, ours in zip(prompts[:2], replies, found, strict=False):
        ids, ending = model.chat.encode(prompt), model.tokens(reply)
        with model.layers[1].register_forward_hook(lambda *given: given[-1] + offset):
            logits = model.network(torch.tensor([ids + ending])).logits[0, len(ids) - 1 : -1]
        plain = logits.log_softmax(-1)[range(len(ending)), ending].detach()
        np.testing.assert_allclose(ours, plain, atol=1e-4)


def test_fluency_counts_neither_unlikely_tokens_nor_repeated_ones():
    class Reader:
        def tokens(self, text):
            return text.split()

        def log_probabilities(self, prompts, texts):
            return [np.log([1e-9 if w == "zq" else 0.5 for w in text.split()]) for text in texts]

    texts = ["a b c d", "a zq c d", "a b a b a b a b", "", None]
    replies = pd.DataFrame({"prompt": "", "text": texts, "condition": "vector"})
    found = FLUENCY.of(replies, Instruments(Reader(), None))
    np.testing.assert_array_equal(found, [1, 0.75, 0.5, 0, np.nan])
    assert repeats([1, 2, 3, 1, 2, 3]).tolist() == [False] * 5 + [True]


def test_damage_keeps_the_words_or_takes_anothers(rng):
    texts = [" ".join(f"{letter}{n}" for n in range(10)) for letter in "ab"]
    found = damaged(pd.DataFrame({"text": [*texts, ""]}), rng).groupby("condition").text.first()
    for name in ("all words shuffled", "a few words swapped"):
        assert found[name] != texts[0]
        assert sorted(found[name].split()) == texts[0].split()
    assert found["another prompt's reply"] == texts[1]
    assert found["half another prompt's reply"] == "a0 a1 a2 a3 a4 b5 b6 b7 b8 b9"
