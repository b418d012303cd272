import numpy as np
import pandas as pd
import pytest
from support.forests import posts_from
from support.scripted import Scripted

from undertone.threads.examples import from_scheme
from undertone.threads.labeller import fit_classifiers, label_posts, score_checks
from undertone.threads.quality import label_quality
from undertone.threads.scheme import SENTIMENTS
from undertone.threads.teacher import teach
from undertone.threads.text import normalise


@pytest.fixture
def planted(rng):
    """Sentiment lies along three axes and denial along a fourth. Sarcasm is noise."""
    vectors = rng.normal(size=(400, 6))
    labels = {
        "sentiment": np.array(SENTIMENTS)[vectors[:, :3].argmax(axis=1)],
        "denial": np.where(vectors[:, 3] > 1, "yes", "no"),
        "sarcasm": rng.choice(["yes", "no"], 400),
        "claim": ["no"] * 400,
    }
    shared = {
        "text_id": [f"e{n}" for n in range(400)],
        "use": ["fit", "check"] * 200,
        "origin": "x",
    }
    examples = pd.concat(pd.DataFrame(shared | {"task": t, "label": v}) for t, v in labels.items())
    posts = [[3, 0, 0, 0, 2, 0], [0, 0, 3, 3, 0, 0], [0, 3, 0, 0, 0, 0], [3, 0, 0, 0, 1, 0]]
    ids = [*shared["text_id"], "p0", "p1", "p2", "p3"]
    return examples, pd.Series([*vectors, *np.array(posts, float)], ids)


def test_planted_labels_shifts_and_sources_are_recovered(planted, bootstrap):
    examples, vectors = planted
    classifiers = fit_classifiers(examples, vectors)
    labels = label_posts(posts_from([None, 0, 1, 2]), vectors, classifiers, window=16)
    assert labels.sentiment.tolist() == ["negative", "positive", "neutral", "negative"]
    assert labels["shift"].tolist()[1:] == ["up", "down", "down"]
    assert labels.source_id.tolist()[1:] == ["p0", "p1", "p0"]
    assert labels.source_hops.tolist()[1:] == [1, 1, 3]
    assert labels.loc[0, ["shift", "source_id", "source_hops"]].isna().all()
    assert labels.denial.tolist() == [False, True, False, False]
    assert labels.claim.isna().all()
    checks = score_checks(examples, vectors, classifiers).reset_index()
    quality = label_quality(examples, checks, labels, posts_from([None]), bootstrap).set_index(
        "task"
    )
    assert quality.control[["sentiment", "denial", "sarcasm"]].tolist() == [
        "passed",
        "passed",
        "failed",
    ]
    assert (quality.control["claim"], quality.status["claim"]) == ("not run", "too_few")


def test_a_post_with_no_text_has_no_labels_and_its_reply_no_shift(planted):
    posts = posts_from([None, 0, 1, 2]).assign(text=["news", "@someone", "what?", "that"])
    labels = label_posts(posts, planted[1], fit_classifiers(*planted), window=16)
    assert labels.loc[1].dropna().to_dict() == {
        "post_id": "p1",
        "labeller": "light",
        "status": "no_text",
    }
    assert labels["shift"].notna().tolist() == [False, False, False, True]


def test_a_source_lies_within_the_window(planted):
    labels = label_posts(
        posts_from([None, 0, 1, 2]), planted[1], fit_classifiers(*planted), window=2
    )
    assert labels.source_id[3] == "p2"


def test_nothing_is_fitted_on_the_check_examples(planted):
    examples, vectors = planted
    spoilt = examples.assign(label=examples.label.where(examples.use == "fit", "yes"))
    first, second = (fit_classifiers(rows, vectors)["denial"] for rows in (examples, spoilt))
    assert first.threshold == second.threshold
    np.testing.assert_array_equal(first.regression.coef_, second.regression.coef_)


def test_no_example_comes_from_the_test_event_or_from_a_question_not_asked(rng):
    posts = posts_from([None] * 3).assign(split=["train", "validation", "test"], text="news")
    annotations = posts[["post_id"]].assign(
        response_type="disagreed", evidentiality=[None, "url-given", "x"]
    )
    assert from_scheme(annotations, posts)[
        ["task", "text_id", "use", "label"]
    ].to_numpy().tolist() == [
        ["denial", "p0", "fit", "yes"],
        ["denial", "p1", "check", "yes"],
        ["question", "p0", "fit", "no"],
        ["question", "p1", "check", "no"],
        ["evidence", "p1", "check", "yes"],
    ]
    assert set(teach(Scripted(lambda _: 0.9), posts, 10, rng).text_id) == {"p0"}


def test_mentions_go_and_links_shrink():
    texts = pd.Series(["@a @b_2 see  https://t.co/x now", "@a"])
    assert normalise(texts).tolist() == ["see http now", ""]
