"""A text that a model sees only as unknown tokens gets no answer."""

import string
from types import SimpleNamespace

import pandas as pd
import pytest
import transformers as tf
from support.forests import SETTINGS, posts_from
from tokenizers import Tokenizer, models, pre_tokenizers

import undertone as ut
from undertone.annotation.rating import fill
from undertone.models.interface import Decoding, Prompt
from undertone.models.local.vocabulary import unreadable
from undertone.papers.stance.prediction import zero_shot
from undertone.papers.threads.context import ask_sources, with_context
from undertone.papers.threads.embedding import is_readable
from undertone.papers.threads.prompted import prompted_predictions

UNREAD = ["关闭这座桥", "🙄🙄 !!", "@mayor 关闭这座桥 https://example.org/a/long/path", "Мост ok"]
READ = ["Shut the bridge", "Yes 🙄🙄🙄🙄🙄", "The café is shut", "?!", "", "<unk>"]


@pytest.fixture(scope="module")
def latin():
    pieces = ["<pad>", "<unk>", "</s>", *string.printable[:94]]
    backend = Tokenizer(models.BPE({p: n for n, p in enumerate(pieces)}, [], unk_token="<unk>"))
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    special = {"pad_token": "<pad>", "unk_token": "<unk>", "eos_token": "</s>"}
    return tf.PreTrainedTokenizerFast(tokenizer_object=backend, **special)


@pytest.fixture
def model(tiny, latin, tmp_path):
    network = tf.AutoModelForSeq2SeqLM.from_pretrained(tiny("t5").id)
    for part in (network, latin):
        part.save_pretrained(tmp_path / "model")
    options = {"rates_by": "yes_no", "min_option_mass": 0, "max_null_share": 0}
    return ut.load_model(tmp_path / "model", cache_dir=tmp_path / "cache", **options)


def test_a_text_is_unreadable_when_most_of_its_words_are_lost(latin):
    assert unreadable(latin, UNREAD + READ) == set(UNREAD)


def test_no_rater_labeller_or_predictor_answers_about_it_and_none_stops(model, caplog):
    items = pd.DataFrame(
        {
            "text": [UNREAD[0], READ[1], READ[0]],
            "target": ["it", "it", "桥"],
            "item_id": list("abc"),
        }
    )
    for found, value in [(ut.sici(items, model), "sici"), (zero_shot(model, items), "label")]:
        assert found.status.tolist() == ["unknown_tokens", "ok", "unknown_tokens"]
        assert found[value].isna().tolist() == [True, False, True]
    labelled = ut.annotate(items, {"angry": "It is angry."}, model, context="target")
    assert labelled.angry_status.tolist() == ["unknown_tokens", "ok", "ok"]
    assert labelled.angry_confidence.isna().tolist() == [True, False, False]
    assert "cannot read 2 of 5 texts" in caplog.text


def test_a_reply_that_the_cache_holds_for_it_is_not_used(model):
    prompts = fill("Is {text} rude?", [{"text": UNREAD[0]}, {"text": READ[0]}])
    stored = model.choose([Prompt(prompt.user) for prompt in prompts], ["yes", "no"])
    unread, read = model.choose(prompts, ["yes", "no"])
    assert (stored[0].status, unread.status, read) == ("ok", "unknown_tokens", stored[1])
    assert model.generate(prompts, Decoding(2, keep_cut=True))[0].text is None


def test_a_sentence_encoder_has_the_same_check_after_links_are_shortened(latin, model, caplog):
    encoder = SimpleNamespace(spec=model.spec, network=SimpleNamespace(tokenizer=latin))
    texts = pd.Series(["ปิดสะพาน", "🙄 https://example.org", *READ])
    assert is_readable(encoder, texts).tolist() == [False, False] + [True] * len(READ)
    assert "cannot read 2 of 8 texts" in caplog.text


def test_a_prompted_model_answers_about_a_readable_reply_alone(model):
    posts = posts_from([None, 0, 1, 1]).assign(text=[READ[0], UNREAD[0], UNREAD[1], READ[0]])
    replies = with_context(posts, window=2)[2:].assign(drawn=True)
    settings = SETTINGS.prompted.model_copy(update={"shots": [0], "summary_tokens": 2})
    found = prompted_predictions(model, replies, replies.head(0), settings)
    unread, read = (found[found.post_id == post] for post in replies.post_id)
    assert set(unread.status) == set(unread.source_status.dropna()) == {"unknown_tokens"}
    assert unread[["sentiment", "shift", "source_hops"]].isna().all(axis=None)
    assert set(read.status) == set(read.source_status.dropna()) == {"ok"}
    assert ask_sources(model, replies[:1]) == [(None, "unknown_tokens")]
