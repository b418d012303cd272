"""Each method sends what its name promises."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import ROOT
from support.scripted import Scripted
from support.stances import items

from undertone.errors import InputError
from undertone.inputs.items.stance import DIMENSIONS
from undertone.inputs.settings import OwnFile
from undertone.models.interface import Generation
from undertone.papers.stance.methods.catalogue import load_methods
from undertone.papers.stance.methods.exemplars import _largest, choose_exemplars
from undertone.papers.stance.methods.run import MethodInputs, run_methods
from undertone.papers.stance.own_items import read_passages
from undertone.papers.stance.prediction import answer_words, plain_prompts
from undertone.papers.stance.settings import BUILT_IN, NoteSettings, RetrievalSettings
from undertone.resources import load_prompts
from undertone.status import Status

NOTES = NoteSettings(max_new_tokens=20, samples=3)
RETRIEVAL = RetrievalSettings(encoder="e", examples_per_label=1, nearest=2, passages=1, max_words=9)
ITEM = items(["favor"], text="place 5.2 {under test}")
TRAINING = items(["favor", "against", "none"] * 3, "t", text=[f"place {n} ." for n in range(9)])
WORDS, BASELINE = answer_words(), plain_prompts(ITEM)[0].user


def embed(texts):
    """Texts are as alike as their places are near."""
    angles = np.array([float(text.split("place ")[1].split()[0]) / 10 for text in texts])
    return np.column_stack([np.cos(angles), np.sin(angles)])


def inputs(item=ITEM, training=TRAINING, passages=None, votes=("none", "none")):
    rng = np.random.default_rng(0)
    exemplars = choose_exemplars(item, training, passages, embed, RETRIEVAL, rng)
    ratings = item[["item_id"]].assign(**dict(zip(DIMENSIONS, [0, 1, 4, 0, 3, 1, 2], strict=True)))
    others = pd.DataFrame({"item_id": "i0", "model": ["a", "b"], "label": pd.array(votes, "str")})
    return MethodInputs(item, exemplars, ratings, others)


def run(name=None, answers=None, given=None, own=(), model=None, seed=0):
    replies = iter(answers or ["against"] * 9)
    model = model or Scripted(lambda _: WORDS.get(next(replies)))
    methods = load_methods([name] if name else [], own)
    return model, run_methods(model, methods, given or inputs(), NOTES, seed).iloc[0]


def added(prompt):
    """What a method puts before the zero-shot prompt."""
    assert prompt.endswith(BASELINE)
    return prompt.removesuffix(BASELINE)


def test_there_are_fifteen_in_four_families_and_no_two_send_the_same():
    families = pd.Series(method.family for method in load_methods(BUILT_IN, []))
    assert families.value_counts(sort=False).tolist() == [6, 4, 2, 3]
    assert len({tuple(run(name)[0].asked) for name in BUILT_IN}) == 15


@pytest.mark.parametrize("name", BUILT_IN)
def test_no_method_sees_the_gold_label(name):
    first, second = run(name)[0], run(name, given=inputs(ITEM.assign(label="none")))[0]
    assert (first.asked, first.written) == (second.asked, second.written)


@pytest.mark.parametrize(
    ("name", "promised"),
    [
        ("definitions", ["support", "oppose", "no way to tell"]),
        ("infer_indirect", ["indirectly", "Infer"]),
        ("be_cautious", ["clear evidence", "in doubt"]),
        ("clarify_scope", ['toward "cats" itself']),
    ],
)
def test_an_instruction_is_one_call(name, promised):
    model, result = run(name)
    (prompt,) = model.asked
    assert all(words in added(prompt) for words in promised)
    assert (model.written, result.label, result.cross_corpus) == ([], "against", False)


def test_sici_aware_names_the_two_hardest_dimensions():
    hints = load_prompts("papers/stance/prompts/slots.yaml")["hardest"]
    (prompt,) = run("sici_aware")[0].asked
    assert [name for name, hint in hints.items() if hint in prompt] == ["pragmatics", "context"]
    unrated = replace(inputs(), ratings=inputs().ratings.assign(scope=np.nan))
    model, result = run("sici_aware", given=unrated)
    assert (model.asked, pd.isna(result.label), result.status) == ([], True, "no_text")


def labelled_in(prompt):
    line = 'Text: {0.text}\nStance toward "cats": {1}\n'
    rows = [r for r in TRAINING.itertuples() if line.format(r, WORDS[r.label]) in added(prompt)]
    assert len(rows) == added(prompt).count("place")
    return rows


def test_few_shot_shows_a_training_item_of_each_label():
    (prompt,) = run("few_shot")[0].asked
    assert sorted(row.label for row in labelled_in(prompt)) == ["against", "favor", "none"]


def test_retrieval_shows_the_nearest_and_labels_no_passage():
    (nearest,), (passages,) = (run(m)[0].asked for m in ("nearest_examples", "background_passages"))
    assert [row.item_id for row in labelled_in(nearest)] == ["t5", "t6"]
    assert added(passages).splitlines()[1:] == ["- place 5 .", ""]


def test_the_users_passages_replace_training_texts_but_for_one_under_test(tmp_path):
    path = tmp_path / "passages.csv"
    path.write_text(
        f"Notes\n\nSource;TEXT\na;{ITEM.text[0].upper()}\nb;place 1 .\nc;place 7 mine\n"
    )
    given = inputs(
        ITEM.assign(corpus="vast"), passages=read_passages(OwnFile("passages", path, {}, {}), ITEM)
    )
    model, result = run("background_passages", given=given)
    assert ("- place 7 mine\n" in model.asked[0], result.cross_corpus) == (True, False)


def test_vast_borrows_examples_only_where_it_has_none_and_is_then_marked():
    item, own = ITEM.assign(corpus="vast"), TRAINING.assign(corpus="vast", target="owls")
    both = pd.concat([TRAINING, own.assign(item_id="v" + own.item_id)])
    for name in ("few_shot", "nearest_examples"):
        assert run(name, given=inputs(item))[1].cross_corpus
        model, result = run(name, given=inputs(item, both))
        assert (result.cross_corpus, "cats" in added(model.asked[0])) == (False, False)


@pytest.mark.parametrize(
    ("name", "promised"),
    [
        ("chain_of_thought", ["step by step"]),
        ("evidence_first", ["Quote"]),
        ("generated_knowledge", ["facts"]),
        ("multi_step", ["related to", "<note 0>"]),
    ],
)
def test_reasoning_is_written_first_and_then_shown(name, promised):
    model, _ = run(name)
    (prompt,) = model.asked
    for number, (words, (asked, decoding)) in enumerate(zip(promised, model.written, strict=True)):
        assert (words in asked, ITEM.text[0] in asked, decoding.temperature) == (True, True, 0)
        assert f"<note {number}>" in added(prompt)


def test_self_consistency_samples_its_reasoning_and_takes_the_majority():
    model, result = run("self_consistency", ["none", "favor", "favor"])
    assert [(d.temperature, d.sample) for _, d in model.written] == [(0.7, n) for n in range(3)]
    assert [f"<note {n}>" in prompt for n, prompt in enumerate(model.asked)] == [True] * 3
    assert result.label == "favor"


def test_another_seed_samples_other_notes_and_asks_the_greedy_ones_alike():
    for name, shared in {"self_consistency": 0, "chain_of_thought": 1}.items():
        first, second = (set(run(name, seed=seed)[0].written) for seed in (0, 1))
        assert len(first & second) == shared


def test_a_debate_has_three_advocates_who_rebut_each_other_and_a_judge():
    model, _ = run("debate")
    prompts = [prompt for prompt, _ in model.written] + model.asked
    heard = [[n for n in range(6) if f"<note {n}>" in prompt] for prompt in prompts]
    assert heard == [[], [], [], [1, 2], [0, 2], [0, 1], list(range(6))]
    sides = ["author supports", "author opposes", "takes no side"] * 2
    assert all(side in prompt for side, prompt in zip(sides, prompts, strict=False))


@pytest.mark.parametrize(
    ("own", "votes", "label"),
    [
        ("against", ("none", "none"), "none"),
        ("against", ("none", "favor"), "against"),
        (None, (None, "favor"), "favor"),
    ],
)
def test_the_vote_counts_the_other_models(own, votes, label):
    model, result = run("model_vote", [own], inputs(votes=votes))
    assert (model.asked, result.label, result.status) == ([BASELINE], label, "ok")


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (Generation(None, 0, Status.REFUSED), (0, "refused", 0)),
        (Generation("so", 20, Status.TRUNCATED), (1, "ok", 2)),
    ],
)
def test_a_failed_note_ends_its_item_and_a_cut_one_is_counted(reply, expected):
    model = Scripted(lambda _: WORDS["none"])
    model.generate = lambda prompts, decoding: [reply] * len(prompts)
    result = run("multi_step", model=model)[1]
    assert (len(model.asked), result.status, result.cut_notes) == expected


# Word for word what docs/stance.md has given since the first release. Users' files look like these.
RELEASED_EXAMPLES = {
    "gist.yaml": """\
notes:             # optional: written in turn, and each a slot of the prompts after it
  gist: |
    Sum up in one sentence: {text}
answer: |
  In short: {gist}

  {baseline}
""",
    "gist.py": r"""def method(desk):
    gist = desk.write("Sum up in one sentence: {text}")  # draw=0, 1, ... samples a reply
    return desk.decide("In short: {gist}\n\n{baseline}", gist=gist)
""",
}


@pytest.mark.parametrize("name", RELEASED_EXAMPLES)
def test_a_method_file_as_the_released_docs_give_it_runs(name, tmp_path):
    assert RELEASED_EXAMPLES[name] in (ROOT / "docs/stance.md").read_text(encoding="utf-8")
    (tmp_path / name).write_text(RELEASED_EXAMPLES[name])
    model, result = run(own=[tmp_path / name])
    assert [prompt for prompt, _ in model.written] == [f"Sum up in one sentence: {ITEM.text[0]}"]
    assert model.asked == [f"In short: <note 0>\n\n{BASELINE}"]
    assert (result.method, result.family, result.label) == ("gist", "own", "against")


def test_a_method_file_may_sample_and_name_every_documented_slot(tmp_path):
    (path := tmp_path / "mine.py").write_text(
        "def method(desk):\n"
        "    notes = desk.write('{target} {examples} {nearest} {passages} {hardest}', draw=1)\n"
        "    assert notes == ['<note 0>']\n"
        "    return desk.decide('{baseline}')"
    )
    model, result = run(own=[path])
    ((_, decoding),) = model.written
    assert (decoding.temperature, decoding.sample, result.status) == (0.7, 1, "ok")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.yaml", "answer: '{label} {text}'", r"\{label\}, which is no plain slot"),
        ("a.yaml", "answer: '{text.__class__}'", "no plain slot"),
        ("a.yaml", "answer: '{text'", "unmatched brace"),
        ("a.yaml", "answer: Well?", "no prompt shows the item"),
        ("a.yaml", "answer: {baseline}", "Begin each prompt with"),
        ("a.yaml", "answer: Text: {text}", "line 1"),
        ("a.yaml", "", "A method has `answer:`"),
        ("a.yaml", "notes: {text: x}\nanswer: '{text}'", "cannot be called 'text'"),
        ("debate.yaml", "answer: '{text}'", "Rename the file"),
        ("a.py", "def other(desk): ...", "must define"),
        ("a.py", "def method(desk): return ['yes']", "must return"),
    ],
)
def test_a_faulty_method_is_named_with_its_remedy(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        run(own=[tmp_path / name])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "One, two.\r\n\r\nThree; four.\r\n"),
        ("a.tsv", "text\nOne, two.\nThree; four."),
        ("a.csv", '\ufeffText\n"One, two."\nThree; four.'),
        ("a.csv", 'id,text\n1,"One, two."\n2,\n3,Three; four.'),
    ],
)
def test_passages_as_people_save_them(name, content, tmp_path):
    (tmp_path / name).write_text(content)
    assert read_passages(OwnFile("passages", tmp_path / name, {}, {}), ITEM).text.tolist() == [
        "One, two.",
        "Three; four.",
    ]


def test_sici_aware_warns_of_no_dimension_that_was_rated_zero():
    easy = inputs().ratings.assign(**dict.fromkeys(DIMENSIONS, 0))
    (prompt,) = run("sici_aware", given=replace(inputs(), ratings=easy))[0].asked
    assert "may" not in added(prompt)


@pytest.mark.parametrize("count", [0, 3, 20])
def test_the_nearest_texts_are_those_of_a_stable_sort(rng, count):
    similarity = rng.integers(-2, 3, (30, 9)).astype("float32")  # with many ties
    expected = np.argsort(-similarity, axis=1, kind="stable")[:, :count]
    np.testing.assert_array_equal(_largest(similarity, count), expected)
