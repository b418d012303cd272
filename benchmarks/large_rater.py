"""The seven dimensions by flan-t5-large in each precision, against the first release."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.ratio import SETTINGS, Ratio, example_items, in_precision, timed
from benchmarks.release import BASELINE, entry_of
from benchmarks.sides import run_release
from undertone.annotation.sici.rating import rate_items
from undertone.models.interface import Prompt
from undertone.models.local.model import LocalModel
from undertone.models.local.precision import cpu_has_bfloat16

MODEL, ITEMS = "flan-t5-large", 16
TARGETS = {"float32": None, "bfloat16": 1.7, "int8": 2.5}
TOLERANCES = {"float32": 1e-4, "bfloat16": 0.005, "int8": 0.03}  # of SICI, which is from 0 to 1


def measure() -> Iterator[Ratio]:
    items = example_items(ITEMS)
    shown = items.to_dict("records")
    released = run_release("rating", {"entry": entry_of(SETTINGS.model(MODEL)), "inputs": shown})
    for dtype, target in TARGETS.items():
        if dtype == "bfloat16" and not cpu_has_bfloat16():
            print("This processor has no bfloat16, so that is not timed.")
            continue
        model = LocalModel(in_precision(MODEL, dtype), SETTINGS.batch_size.scoring)
        model.choose([Prompt("Is it warm?")], ["yes", "no"])  # the weights are read from disk
        ratings, seconds = timed(partial(rate_items, model, items))
        print(f"{dtype} took {seconds:.1f} s, and {BASELINE} {released['seconds']:.1f} s.")
        np.testing.assert_allclose(ratings.sici, released["answers"], atol=TOLERANCES[dtype])
        work = f"the seven dimensions of {ITEMS} items, by {MODEL} in {dtype}"
        yield Ratio(work, BASELINE, released["seconds"] / seconds, target)
