import gzip
import json
import multiprocessing
import os
import shutil

import numpy as np
import pytest

from undertone.errors import InputError
from undertone.models.cache import CallCache, digest
from undertone.models.calls import CallContext
from undertone.models.catalogue import CallSettings
from undertone.models.interface import Decoding, Prompt
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Addition
from undertone.models.usage import BudgetTracker

MODEL = {"id": "m"}
REQUESTS = {digest({"n": n}): {"n": n} for n in range(60)}
REPLIES = {key: {"text": "é" * 50 * request["n"]} for key, request in REQUESTS.items()}
PROMPTS = [Prompt("Is it" + "!" * n) for n in range(6)]


def fill(folder):
    cache, keys = CallCache(folder, MODEL), list(REQUESTS)
    for start in range(0, len(keys), 4):
        for group in (keys[start : start + 1], keys[start + 1 : start + 4]):
            cache.put(REQUESTS, {key: REPLIES[key] for key in group})


def test_writers_at_once_never_show_a_reader_half_an_entry(tmp_path, caplog):
    context = multiprocessing.get_context("fork")
    writers = [context.Process(target=fill, args=[tmp_path]) for _ in range(4)]
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        found = CallCache(tmp_path, MODEL).get(REQUESTS)
        assert all(reply == REPLIES[key] for key, reply in found.items())
    assert [writer.exitcode for writer in writers] == [0] * 4
    assert CallCache(tmp_path, MODEL).get(REQUESTS) == REPLIES
    assert not caplog.records
    assert not list(tmp_path.rglob("*.partial"))


def test_listing_finds_the_keys_that_reading_does(tmp_path):
    cache, keys = CallCache(tmp_path, MODEL), [*REQUESTS, *map(digest, range(60))]
    assert not cache.stored(keys)
    fill(tmp_path)
    (damaged := next(tmp_path.glob("calls/*/??/*.json.gz"))).write_bytes(b"")
    cache, whole = CallCache(tmp_path, MODEL), set(REQUESTS) - {damaged.name.partition(".")[0]}
    assert cache.stored(keys) == set(cache.get(keys)) == whole
    assert cache.stored(keys[:8]) == whole & set(keys[:8])


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-9], lambda b: b"", lambda b: b[:40] + bytes([b[40] ^ 1]) + b[41:]]
)
def test_a_damaged_entry_is_named_and_counts_as_missing(tmp_path, caplog, damage):
    fill(tmp_path)
    path = next(tmp_path.glob("calls/*/??/*"))
    path.write_bytes(damage(path.read_bytes()))
    assert len(CallCache(tmp_path, MODEL).get(REQUESTS)) == len(REQUESTS) - 1
    assert f"{path} is damaged" in caplog.text


def test_format_1_opens_and_a_later_one_is_refused(tmp_path):
    key = "2bfd14f43d17fc7cea24e0917a8879b4b2f880b8baeec1b9d90fbaad655e71bd"  # of {"n":1}
    path = tmp_path / "calls" / "510d9374d13d569167428b81cfd4cf0e" / key[:2] / f"{key}.json.gz"
    path.parent.mkdir(parents=True)
    stored = {"model": MODEL, "calls": {key: {"request": {"n": 1}, "reply": {"text": "kept"}}}}
    path.write_bytes(gzip.compress(json.dumps(stored | {"format_version": 1}).encode()))
    assert CallCache(tmp_path, MODEL).get(REQUESTS) == {key: {"text": "kept"}}
    path.write_bytes(gzip.compress(json.dumps(stored | {"format_version": 2}).encode()))
    with pytest.raises(InputError, match="Upgrade Undertone"):
        CallCache(tmp_path, MODEL).get(REQUESTS)


@pytest.fixture
def load(tmp_path):
    """A cached decoder, and a note of each pass through its network."""

    def load(spec):
        settings = CallSettings(timeout=1, patience=1, max_null_share=1)
        decoder = Decoder(
            spec, 2, CallContext(tmp_path, BudgetTracker(tmp_path / "r", "x", None), settings)
        )
        passes = []
        decoder.network.register_forward_hook(lambda m, i, out: passes.append(len(out.logits)))
        return decoder, passes

    return load


def ask(decoder, strength=4):
    additions = [Addition(1, strength * np.arange(32.0))] * len(PROMPTS)
    long = [*PROMPTS, Prompt("x" * 300)]
    return decoder.choose(long, ["a", "b"]), decoder.steer(PROMPTS, additions, Decoding(3))


def test_a_local_model_answers_from_the_cache_as_it_does_without(tiny, load):
    first, _ = load(tiny("llama"))
    second, passes = load(tiny("llama"))
    assert ask(first) == ask(second) == ask(Decoder(tiny("llama"), 2))
    assert not passes
    assert ask(second, strength=-4)[1] != ask(first)[1]


def test_an_interrupted_local_model_repeats_no_finished_batch(tiny, load):
    decoder, passes = load(tiny("llama"))
    decoder.network.register_forward_pre_hook(lambda *_: 1 / 0 if len(passes) == 2 else None)
    with pytest.raises(ZeroDivisionError):
        decoder.choose(PROMPTS, ["a", "b"])
    again, passes = load(tiny("llama"))
    assert again.choose(PROMPTS, ["a", "b"]) == Decoder(tiny("llama"), 2).choose(
        PROMPTS, ["a", "b"]
    )
    assert len(passes) == 1


def test_other_weights_in_the_same_folder_or_another_dtype_are_another_model(tiny, load, tmp_path):
    folder = shutil.copytree(tiny("llama").id, tmp_path / "model")
    spec = tiny("llama").model_copy(update={"id": str(folder)})
    folders = [load(spec)[0].caller.cache.folder, load(spec)[0].caller.cache.folder]
    folders.append(load(spec.model_copy(update={"dtype": "bfloat16"}))[0].caller.cache.folder)
    os.utime(folder / "model.safetensors", (0, 0))
    folders.append(load(spec)[0].caller.cache.folder)
    assert folders[0] == folders[1]
    assert len(set(folders)) == 3


def test_each_sample_is_its_own_draw_and_the_same_in_any_batch(tiny):
    def draw(batch_size, sample):
        decoder = Decoder(tiny("llama"), batch_size)
        return decoder.steer(PROMPTS, [None] * 6, Decoding(5, temperature=1, sample=sample))

    assert draw(4, sample=0) == draw(1, sample=0) != draw(4, sample=1)
