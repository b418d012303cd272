import numpy as np
import pandas as pd
import pytest
from support.forests import posts_from
from support.scripted import Scripted

from undertone.models.interface import Choice, Generation
from undertone.papers.threads.context import ask_sources, normalise, with_context
from undertone.papers.threads.labelling import llm
from undertone.papers.threads.labelling.examples import (
    collect_examples,
    draw_tweets,
    reference_labels,
)
from undertone.papers.threads.labelling.labels import (
    calibrate,
    label_posts,
    score_checks,
    with_probabilities,
)
from undertone.papers.threads.labelling.layer import layer_labels
from undertone.papers.threads.labelling.light import LightLabeller, nearest_by_another
from undertone.papers.threads.labelling.llm import sentiment_confidences
from undertone.papers.threads.labelling.quality import (
    balanced_agreement,
    choice_auc,
    control_results,
    primary_controls,
    source_quality,
    task_quality,
)
from undertone.papers.threads.scheme import ALL_TAGS, SENTIMENTS, TAGS
from undertone.status import Status

CHAIN = posts_from([None, 0, 1, 2])


@pytest.fixture
def planted(rng):
    """Sentiment lies along three axes and denial along a fourth. Sarcasm is noise."""
    vectors = rng.normal(size=(600, 6))
    labels = {
        "sentiment": np.array(SENTIMENTS)[vectors[:, :3].argmax(axis=1)],
        "denial": np.where(vectors[:, 3] > 1, "yes", "no"),
        "sarcasm": rng.choice(["yes", "no"], 600),
        "claim": ["no"] * 600,
    }
    ids = [f"e{n}" for n in range(600)]
    shared = {"text_id": ids, "use": ["fit", "calibrate", "check"] * 200, "origin": "x"}
    shared["text"] = "news"
    examples = pd.concat(pd.DataFrame(shared | {"task": t, "label": v}) for t, v in labels.items())
    posts = [[3, 0, 0, 0, 2, 0], [0, 0, 3, 3, 0, 0], [0, 3, 0, 0, 0, 0], [3, 0, 0, 0, 1, 0]]
    return examples, pd.Series([*vectors, *np.array(posts, float)], [*ids, *CHAIN.post_id])


def label(examples, vectors, posts=CHAIN, window=16, abstention=0, sentiments=None, unread=()):
    labeller = LightLabeller(examples, posts, vectors, sentiments, unread)
    rng = np.random.default_rng(0)
    confidences, raw_labels = labeller.label(window)
    calibration = calibrate(examples, confidences)
    probabilities = with_probabilities(confidences, calibration)
    labels = label_posts(posts, raw_labels, probabilities, abstention, rng)
    return labels, calibration, score_checks(examples, confidences, calibration)


def test_labels_are_the_same_when_the_posts_are_taken_a_few_at_a_time(planted, monkeypatch):
    whole = label(*planted)
    monkeypatch.setattr("undertone.papers.threads.labelling.light.ROWS_AT_ONCE", 3)
    for at_once, in_parts in zip(whole, label(*planted), strict=True):
        pd.testing.assert_frame_equal(at_once, in_parts)


def test_a_post_that_the_encoder_cannot_read_has_no_labels_and_changes_no_other(planted):
    examples, vectors = planted
    before = label(examples, vectors)[0]
    after, _, checks = label(examples, vectors, unread=["p0", "p3", "e2"])
    columns = ["sentiment", *TAGS]
    assert after.status.tolist() == ["unknown_tokens", "ok", "ok", "unknown_tokens"]
    assert after.loc[[0, 3], columns].isna().all(axis=None)
    pd.testing.assert_frame_equal(after.loc[[1, 2], columns], before.loc[[1, 2], columns])
    assert "e2" not in set(checks.text_id)


def test_planted_labels_shifts_and_sources_are_recovered(planted, bootstrap):
    labels, calibration, checks = label(*planted)
    assert labels.sentiment.tolist() == ["negative", "positive", "neutral", "negative"]
    assert labels["shift"].tolist()[1:] == ["up", "down", "down"]
    assert labels.source_id.tolist()[1:] == ["p0", "p1", "p2"]
    assert labels.loc[0, ["shift", "source_id", "source_hops"]].isna().all()
    assert labels.denial.tolist() == [False, True, False, False]
    assert (labels.claim.count(), calibration.set_index("tag").status["claim"]) == (0, "too_few")
    quality = pd.DataFrame(task_quality(checks, labels, CHAIN, bootstrap))
    results = [
        control_results(quality, task).coarse
        for task in ("sentiment", "denial", "sarcasm", "claim")
    ]
    assert results == ["passed", "passed", "failed", "not run"]


@pytest.mark.parametrize(("swapped_in", "ranks_well"), [("fit", False), ("calibrate", True)])
def test_a_tag_that_calibration_reverses_has_failed(swapped_in, ranks_well, planted, bootstrap):
    examples, vectors = planted
    swapped = examples.label.replace({"yes": "no", "no": "yes"})
    examples = examples.assign(label=examples.label.where(examples.use != swapped_in, swapped))
    labels, _, checks = label(examples, vectors)
    quality = pd.DataFrame(task_quality(checks, labels, CHAIN, bootstrap))
    row = quality[quality.task == "denial"].iloc[0]
    assert (row.result, row.inverted, row.value > 0.9) == ("failed", True, ranks_well)


@pytest.mark.parametrize(("first", "coarse"), [("TweetEval", "failed"), ("PHEME scheme", "passed")])
def test_a_label_that_passes_only_in_another_domain_has_failed(first, coarse):
    quality = pd.DataFrame({"against": [first, "reference"], "result": ["passed", "failed"]})
    quality = quality.assign(task="sarcasm")
    assert control_results(quality, "sarcasm") == (coarse, "failed")
    assert primary_controls(quality).result["sarcasm"] == coarse


class Leans(Scripted):
    def _choice(self, answer, options):
        if answer is None:
            return super()._choice(answer, options)
        return Choice("negative", {"negative": answer, "positive": 1 - answer}, Status.OK)


def test_a_language_models_confidence_teaches_sentiment_where_the_embeddings_do_not(planted):
    examples, vectors = planted
    examples = examples.assign(origin="TweetEval", text=examples.label)
    # It finds every text more negative than positive, which the labeller has to undo.
    confidences = {"negative": 0.999, "neutral": 0.95, "positive": 0.6, "long": None}
    model = Leans(lambda prompt: confidences[prompt.split()[0]])
    posts = CHAIN.assign(text=["positive", "neutral", "long", "@someone"])
    sentiments = sentiment_confidences(model, posts, examples)
    # The labeller's own features then say nothing: it is shown other texts, and no embedding.
    blind = examples.assign(text="news"), vectors * 0, posts
    labels, _, _ = label(*blind, sentiments=sentiments)
    assert labels.sentiment.fillna("null").tolist() == ["positive", "neutral", "null", "null"]
    assert labels.status.tolist()[2:] == ["too_long", "no_text"]


def test_a_post_with_no_text_has_no_labels_and_its_reply_no_shift(planted):
    labels = label(*planted, CHAIN.assign(text=["news", "@someone", "what?", "that"]))[0]
    assert labels.loc[1, ["sentiment", "source_id", *ALL_TAGS]].isna().all()
    assert labels.status.tolist() == ["ok", "no_text", "ok", "ok"]
    assert labels["shift"].notna().tolist() == [False, False, False, True]


def test_where_no_tag_reaches_the_abstention_level_all_are_unknown(planted):
    labels = label(*planted, abstention=0.9)[0]
    assert labels.status.tolist() == ["abstained", "ok", "abstained", "abstained"]
    assert labels[list(ALL_TAGS)].count(axis=1).tolist() == [0, 3, 0, 0]
    assert labels.sentiment.notna().all()


@pytest.mark.parametrize(("window", "last"), [(16, 3), (2, 1)])
def test_a_source_is_the_nearest_post_by_another_author_within_the_window(window, last):
    hops = nearest_by_another(CHAIN.assign(author_id=list("abbb")), window)
    np.testing.assert_equal(hops, [np.nan, 1, 2, last])


def test_a_posts_labels_owe_nothing_to_the_labels_of_its_own_thread(rng):
    posts = posts_from([None if n % 5 == 0 else n - 1 for n in range(150)])
    vectors = pd.Series(list(rng.normal(size=(150, 6))), posts.post_id)
    examples = posts.assign(text_id=posts.post_id, task="sentiment", use="fit")
    given, own = rng.choice(SENTIMENTS, 150), posts.thread_id == "p0"
    first, second = (
        LightLabeller(examples.assign(label=labels), posts, vectors)
        .label(16)[0]
        .set_index("text_id")
        for labels in (given, np.where(own, "positive", given))
    )
    same = posts.post_id.map(first.confidence == second.confidence)
    assert same[own].all()
    assert not same.all()


def test_nothing_is_fitted_or_calibrated_on_the_check_examples(planted):
    examples, vectors = planted
    corrupted = examples.assign(label=examples.label.mask(examples.use == "check", "yes"))
    for first, second in zip(label(examples, vectors)[:2], label(corrupted, vectors), strict=False):
        pd.testing.assert_frame_equal(first, second)


def test_the_test_event_only_checks_and_no_text_has_two_uses(rng):
    both = layer_labels().dropna(subset="weight").merge(reference_labels()[["post_id"]])
    ids = both.post_id[:3].to_list()
    posts = posts_from([None] * 3).assign(split=["train", "validation", "test"], post_id=ids)
    annotations = posts[["post_id"]].assign(response_type="disagreed", evidentiality="url-given")
    tweeteval = pd.DataFrame({"split": ["val", "test"] * 3, "row": range(6), "task": "sentiment"})
    tweets = draw_tweets(tweeteval.assign(text="news", label="neutral"), 2, rng)
    assert sorted(tweets.use) == ["check", "check", "fit", "fit"]
    examples = collect_examples(posts, tweets, annotations)
    uses = examples.groupby("text_id").use.agg(set)
    assert uses[ids].tolist() == [{"fit"}, {"calibrate"}, {"check"}]
    denial = examples[(examples.task == "denial") & (examples.use == "check")]
    assert [origin.split()[0] for origin in denial.origin] == ["PHEME", "reference", "layer"]


class Picks(Scripted):
    def __init__(self, pick):
        super().__init__(self._answer)
        self.pick = pick

    def _answer(self, text):
        if "Earlier posts" in text:
            return self.pick(text)
        return "neutral" if "sentiment" in text else 0.8 if "?!" in text else 0.1

    def generate(self, prompts, decoding):
        return [Generation(self.pick(prompt.user), 1, Status.OK) for prompt in prompts]


def names_the_root(prompt):
    return next(line[0] for line in prompt.splitlines() if line.endswith("root"))


@pytest.mark.parametrize(
    ("answer", "hops"),
    [("1", 3), ("Post 3.", 1), ("The answer is 2.", 2), ("4", None), ("1 or 2", None)],
)
def test_a_source_is_one_number_of_the_list_which_ends_with_the_parent(answer, hops):
    replies = with_context(CHAIN, 16).iloc[[1, 3]]
    assert [hops for hops, _ in ask_sources(Picks(lambda _: answer), replies)] == [1, hops]


@pytest.mark.parametrize(
    ("pick", "result"), [(names_the_root, "passed"), (lambda _: "A", "failed")]
)
def test_a_choice_that_follows_the_lists_order_fails_its_control(pick, result, rng, bootstrap):
    posts = posts_from([None if n % 4 == 0 else n - 1 for n in range(160)])
    ids = dict(zip(posts.post_id, reference_labels().post_id, strict=False))
    posts = posts.replace(ids).assign(text=np.where(posts.depth, "reply", "root"))
    none = pd.DataFrame(columns=["task", "origin", "use", "text_id", "text"], dtype="str")
    _, raw_labels = llm.annotate(Picks(pick), posts, none, 16, rng)
    assert raw_labels.source_hops[posts.depth > 0].equals(posts.depth[posts.depth > 0])
    assert next(source_quality(raw_labels, posts, 16, bootstrap, {}))["result"] == result


def test_a_label_keeps_the_reason_why_the_model_gave_none(rng):
    class Refuses(Picks):
        def choose(self, prompts, options):
            refused = [Choice(None, None, Status.REFUSED)] * len(prompts)
            return refused if "A" in options else super().choose(prompts, options)

    none = pd.DataFrame(columns=["task", "origin", "use", "text_id", "text"], dtype="str")
    _, raw_labels = llm.annotate(Refuses(lambda _: "A"), CHAIN, none, 16, rng)
    tags = pd.DataFrame({"text_id": CHAIN.post_id, "task": "denial", "probability": 1.0})
    labels = label_posts(CHAIN, raw_labels, tags.assign(threshold=0.5, status="ok"), 0, rng)
    assert list(labels.status) == ["ok", "ok", "refused", "refused"]


@pytest.mark.parametrize(
    ("named", "value"), [([1, 1], 0.5), ([1, 3], 1), ([1, 2], 0.5), ([2, 3], 0.5)]
)
def test_always_naming_the_parent_earns_nothing_however_often_it_is_right(named, value, bootstrap):
    replies = pd.DataFrame({"source_hops": np.repeat(named, [90, 10]), "thread_id": range(100)})
    hops = pd.Series(np.repeat([1, 3], [90, 10]))
    assert balanced_agreement(replies, hops, hops * 0 + 1, bootstrap).value == value


def test_the_llms_confidence_is_its_probability_of_yes():
    tweet = {"task": "sarcasm", "origin": "TweetEval", "use": "check", "text_id": "t", "text": "?!"}
    posts = CHAIN.assign(text=["news", "@a", "so", "really?!"])
    table = llm.tag_confidences(Picks(None), posts, pd.DataFrame([tweet])).query(
        "task == 'sarcasm'"
    )
    assert table.set_index("text_id").confidence.to_dict() == {
        "p0": 0.1,
        "p2": 0.1,
        "p3": 0.8,
        "t": 0.8,
    }


@pytest.mark.parametrize("candidates", [2, 5, 16])
def test_guessing_a_source_is_an_auc_of_a_half(candidates):
    assert choice_auc(np.arange(candidates) == 0, np.array(candidates)).mean() == pytest.approx(0.5)


def test_mentions_go_and_links_shrink():
    texts = pd.Series(["@a @b_2 see  https://t.co/x now", "@a"])
    assert normalise(texts).tolist() == ["see http now", ""]
