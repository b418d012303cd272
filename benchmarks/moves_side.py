"""Prints the processor time of `ut.effects`: `python -m benchmarks.moves_side POSTS SIZE OUTCOME`.

The table has texts, authors and times. `score` is normal, and `likes` has a heavy tail.
"""

import logging
import sys
import time

import numpy as np
import pandas as pd

import undertone as ut
from benchmarks.worlds.moves import plant, plant_in_words

logging.disable(logging.WARNING)
path, size, outcome = sys.argv[1:]
ids = ["post_id", "parent_id", "thread_id", "author_id"]
real = pd.read_parquet(path, columns=[*ids, "time", "event", "text"]).sort_values("thread_id")
copies = range(1 + int(size) // len(real))
posts = pd.concat(real.assign(**{name: real[name] + f"_{n}" for name in ids}) for n in copies)
posts, rng = posts.head(int(size)).reset_index(drop=True), np.random.default_rng(0)
posts = plant_in_words(plant(posts, rng), rng, 0.5)
posts["likes"] = np.exp(1.5 * posts.score).round()
effects, started = ut.effects, time.process_time()
effects(posts, ["asks", "random"], outcome)
print(time.process_time() - started)
