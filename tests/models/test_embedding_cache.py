"""A text is embedded once, and a damaged or half-written cache changes no vector."""

import zlib
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
import torch

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.local import embedding_cache
from undertone.models.local.embedding_cache import CachedEncoder
from undertone.papers.threads.context import labeller_texts
from undertone.papers.threads.embedding import embed_texts

TEXTS = [f"post {n}" for n in range(10)]


class Encoder:
    """Like a real one's, its vectors' last digits depend on what else it was given."""

    def __init__(self, folder, dtype=torch.float32):
        folder.mkdir(exist_ok=True)
        self.spec, self.calls = Model(name="encoder", id=str(folder)), []
        loaded = SimpleNamespace(dtype=dtype, device=torch.device("cpu"))
        self.network = SimpleNamespace(transformers_model=loaded)

    def embed(self, texts):
        self.calls.append(texts)
        return np.float32([vector_of(text) + 1e-6 * len(texts) for text in texts])


def vector_of(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=64)


@pytest.fixture
def encoder(tmp_path):
    return Encoder(tmp_path / "encoder")


@pytest.fixture
def cached(encoder, tmp_path, monkeypatch):
    monkeypatch.setattr(embedding_cache, "ROWS_PER_GROUP", 4)
    return CachedEncoder(encoder, tmp_path / "cache", depends_on="code")


def test_a_first_call_is_one_call_with_the_distinct_texts_in_order(cached, encoder):
    vectors = cached.embed(["b", "a", "b", "", "a\0b"])
    assert encoder.calls == [["b", "a", "", "a\0b"]]
    np.testing.assert_array_equal(vectors, encoder.embed(encoder.calls[0])[[0, 1, 0, 2, 3]])


def test_a_later_job_embeds_only_the_new_texts(cached, encoder, tmp_path):
    first = cached.embed(TEXTS)
    texts = ["new", *TEXTS[::-1], "newer", "new"]
    second = CachedEncoder(encoder, tmp_path / "cache", depends_on="code").embed(texts)
    np.testing.assert_array_equal(second[1:11], first[::-1])
    np.testing.assert_allclose(second, [vector_of(text) for text in texts], atol=1e-4)
    np.testing.assert_array_equal(cached.embed(texts), second)
    assert encoder.calls == [TEXTS, ["new", "newer"]]


def test_labels_that_are_added_to_the_same_posts_embed_nothing(cached, encoder):
    posts = pd.DataFrame({"post_id": ["a", "b"], "text": ["@x so", "what?"]})
    examples = pd.DataFrame({"text_id": ["t"], "text": ["a tweet"]})
    labelled = pd.concat([posts.rename(columns={"post_id": "text_id"}), examples])
    before, after = (embed_texts(cached, labeller_texts(posts, e)) for e in (examples, labelled))
    pd.testing.assert_frame_equal(before, after)
    assert encoder.calls == [["so", "what?", "a tweet"]]


@pytest.mark.parametrize("changed", ["code", "dtype", "weights", "format"])
def test_another_encoder_shares_nothing(changed, cached, tmp_path, monkeypatch):
    cached.embed(TEXTS)
    other = Encoder(tmp_path / "encoder", torch.bfloat16 if changed == "dtype" else torch.float32)
    if changed == "weights":
        (tmp_path / "encoder" / "model.safetensors").write_text("other weights")
    if changed == "format":
        monkeypatch.setattr(embedding_cache, "FORMAT_VERSION", 2)
    code = "edited" if changed == "code" else "code"
    CachedEncoder(other, tmp_path / "cache", depends_on=code).embed(TEXTS)
    assert other.calls == [TEXTS]


def flip_a_bit_of(path, vector):
    content = bytearray(path.read_bytes())
    content[content.index(vector.tobytes())] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("damage", ["emptied", "cut", "flipped"])
def test_a_damaged_file_warns_once_and_is_made_again(damage, cached, encoder, caplog):
    first = cached.embed(TEXTS)
    (path,) = cached.folder.iterdir()
    if damage == "flipped":
        flip_a_bit_of(path, first[-1])
    else:
        path.write_bytes(path.read_bytes()[: 1000 * (damage == "cut")])
    for _ in range(2):
        np.testing.assert_array_equal(cached.embed(TEXTS), first)
    assert (encoder.calls, caplog.text.count("is damaged")) == ([TEXTS, TEXTS], 1)


def test_vectors_that_are_not_asked_for_are_not_read(cached, encoder, caplog):
    first = cached.embed(TEXTS)
    flip_a_bit_of(next(cached.folder.iterdir()), first[-1])
    np.testing.assert_array_equal(cached.embed(["other", *TEXTS[:2]])[1:], first[:2])
    assert (encoder.calls[1:], "is damaged" in caplog.text) == ([["other"]], False)


def test_a_job_that_is_stopped_while_it_writes_leaves_nothing(cached, encoder, monkeypatch):
    def stopped(table, path, write=pq.write_table, **options):
        write(table[:4], path, **options)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(pq, "write_table", stopped)
        cached.embed(TEXTS)
    cached.embed(TEXTS)
    assert encoder.calls == [TEXTS, TEXTS]


def test_a_cache_that_cannot_be_written_names_the_setting(cached, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(InputError, match="set another cache_dir"):
        cached.embed(TEXTS)
