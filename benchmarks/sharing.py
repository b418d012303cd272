"""The fast paths that share work between prompts or runs, each against the plain way."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.ratio import (
    LEAST_GAIN,
    SETTINGS,
    Ratio,
    example_items,
    in_precision,
    in_turns,
    sweep_prompts,
)
from undertone.annotation.sici.rating import rate_items
from undertone.models import dry_run
from undertone.models.cache import digest
from undertone.models.interface import Decoding, Prompt
from undertone.models.load import load_encoder
from undertone.models.local import edits, teacher_forcing
from undertone.models.local.decoder import Decoder
from undertone.models.local.embedding_cache import CachedEncoder

MODEL, ALPHAS, LAYER = in_precision("smollm2-135m", "float32"), [-4, -2, 0, 2, 4, 8], 15
PROMPTS, TOKENS, KL_TOKENS, POSTS, ITEMS_TO_COUNT, ROUNDS = 16, 40, 8, 600, 4000, 3
Way = Callable[[], Any]


def measure() -> Iterator[Ratio]:
    model, prompts = Decoder(MODEL, SETTINGS.batch_size.generation), sweep_prompts(PROMPTS)
    vector = np.random.default_rng(0).normal(size=model.network.config.hidden_size)
    additions = [edits.Addition(LAYER, alpha * vector) for alpha in ALPHAS]
    yield _decoding(model, prompts, additions)
    yield _lower_layers(model, prompts, additions)
    yield _embeddings()
    yield from _counting()


def _compared(work: str, baseline: str, ours: Way, plain: Way, check: Callable[..., None]) -> Ratio:
    (answers, seconds), (plain_answers, plain_seconds) = in_turns([ours, plain], ROUNDS)
    check(answers, plain_answers)
    return Ratio(work, baseline, plain_seconds / seconds, LEAST_GAIN)


def _decoding(model: Decoder, prompts: list[Prompt], additions: Sequence[edits.Edit]) -> Ratio:
    """Both sides have the same weights and kernels."""
    spec = MODEL.model_copy(update={"plain_transformers": True})
    plain = Decoder(spec, model.batch_size, weights=model.weights)
    rows = prompts * len(additions), [edit for edit in additions for _ in prompts], Decoding(TOKENS)
    work = f"{len(rows[0])} steered replies of {TOKENS} tokens"
    ways = (
        lambda side=side: [reply.text for reply in side.steer(*rows)] for side in (model, plain)
    )
    return _compared(work, "transformers' `generate`", *ways, np.testing.assert_equal)


def _lower_layers(model: Decoder, prompts: list[Prompt], additions: Sequence[edits.Edit]) -> Ratio:
    def fork_at_once(some: Sequence[edits.Edit | None], depth: int) -> Any:
        fork = 0, lambda hidden: hidden.expand(len(some), -1, -1)
        return list(range(len(some))), [fork, *edits.layer_changes(some, depth)]

    replies = ["I am sorry to hear that. It sounds like a hard week."] * len(prompts)
    ours = partial(model.kl_divergence, prompts, replies, additions, KL_TOKENS)
    plain = patch.object(teacher_forcing, "forking_changes", fork_at_once)(lambda: ours())
    work = f"the KL divergence of {len(additions)} edits at the middle layer"
    check = partial(np.testing.assert_allclose, atol=1e-4)
    return _compared(work, "the layers below, once for each edit", ours, plain, check)


def _embeddings() -> Ratio:
    encoder, texts = load_encoder("minilm", batch_size=SETTINGS.batch_size.embedding), _posts(POSTS)
    with tempfile.TemporaryDirectory() as folder:
        cached = CachedEncoder(encoder, Path(folder), depends_on=None)
        cached.embed(texts)
        ways = (partial(side.embed, texts) for side in (cached, encoder))
        check = partial(np.testing.assert_allclose, atol=1e-5)
        return _compared(f"embedding {POSTS} posts again", "no embedding cache", *ways, check)


def _counting() -> Iterator[Ratio]:
    items = pd.DataFrame({"item_id": range(ITEMS_TO_COUNT), "text": _posts(ITEMS_TO_COUNT)})

    def whole_requests(model: Any, prompts: Sequence[Prompt], request: Any) -> Iterator[Any]:
        return ((digest(built := request(p)), model._shown(p, built)) for p in prompts)

    def count() -> tuple[int, Any]:
        dry_run._with_break.cache_clear()
        rate_items(
            model := dry_run.DryRunModel(SETTINGS.model("gpt-6-luna")), items.assign(target="it")
        )
        return model.calls, model.tokens()

    patches = {
        "building each request": patch.object(
            dry_run.DryRunModel, "_keys_and_texts", whole_requests
        ),
        "counting each text whole": patch.object(
            dry_run, "_pieces", lambda text: len(dry_run._PIECE.findall(text))
        ),
    }
    work = f"the estimate of a hosted rater's calls for {ITEMS_TO_COUNT:,} items"
    for baseline, patched in patches.items():
        yield _compared(work, baseline, count, patched(lambda: count()), np.testing.assert_equal)


def _posts(number: int) -> list[str]:
    texts = example_items(100).text.to_numpy()
    return [f"{texts[n % len(texts)]} ({n})" for n in range(number)]
