"""Each CPU kernel against the layer of torch or transformers that it replaces."""

from collections.abc import Collection, Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.ratio import LEAST_GAIN, SETTINGS, Ratio, example_items, in_precision, in_turns
from undertone.annotation.sici.rating import rate_items
from undertone.models.local.model import LocalModel

MODEL, ITEMS, ROUNDS = "flan-t5-base", 8, 3
SENTENCES = 4  # of the examples, to an item: about as long as a post
# The layers that each kernel replaces, and the precisions in which it is timed.
KERNELS = {
    "torch's own linear layers": ({"Linear"}, ["float32"]),
    "transformers' own norms and GELU": ({"T5LayerNorm", "NewGELUActivation"}, ["float32"]),
    "transformers' own cross-attention": ({"T5Attention"}, ["float32", "int8"]),
}


def measure() -> Iterator[Ratio]:
    items = example_items(ITEMS * SENTENCES)
    items = items.head(ITEMS).assign(text=[" ".join(items.text[n::ITEMS]) for n in range(ITEMS)])
    for dtype in ("float32", "int8"):
        model = LocalModel(in_precision(MODEL, dtype), SETTINGS.batch_size.scoring)
        tried = {name: layers for name, (layers, dtypes) in KERNELS.items() if dtype in dtypes}
        ways = [partial(_rate_without, layers, model, items) for layers in [(), *tried.values()]]
        (ours, seconds), *others = in_turns(ways, ROUNDS)
        for baseline, (theirs, their_seconds) in zip(tried, others, strict=True):
            np.testing.assert_allclose(ours, theirs, atol=1e-4)
            work = f"the seven dimensions of {ITEMS} posts, by {MODEL} in {dtype}"
            yield Ratio(work, baseline, their_seconds / seconds, LEAST_GAIN)


def _rate_without(kinds: Collection[str], model: LocalModel, items: pd.DataFrame) -> np.ndarray:
    """A kernel is a layer's own `forward`, and without it that of the layer's class runs."""
    layers = (layer for layer in model.network.modules() if type(layer).__name__ in kinds)
    kernels = {layer: vars(layer).pop("forward") for layer in layers if "forward" in vars(layer)}
    sici = rate_items(model, items).sici.to_numpy(float)
    for layer, kernel in kernels.items():
        layer.forward = kernel
    return sici
