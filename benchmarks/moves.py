"""How often the answers about a user's moves are right, on PHEME's trees, and how they scale.

python -m benchmarks.moves planted | correction | scale
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import undertone as ut
from benchmarks.ratio import timed
from benchmarks.worlds.moves import EFFECT, plant, random_trees
from undertone.threads.trees import with_ancestors

RUN = Path(os.environ.get("UNDERTONE_RUN", "results/laptop"))  # a run that has read PHEME
DRAWS = int(os.environ.get("UNDERTONE_DRAWS", 200))
MOVES = ["real", "random", "heated", "echo"]
TREES = ["post_id", "parent_id", "thread_id", "time", "event", "author_id", "text"]
DEFINITIONS = {
    "disagrees": "The author disputes or denies something.",
    "asks": "The author asks for more information.",
}
HUMAN = {"disagrees": "disagreed", "asks": "appeal-for-more-information"}


def planted() -> None:
    """Each draw takes 300 real threads, and each move is asked about alone."""
    posts, rng = ut.load_run(RUN).table("threads/posts")[TREES], np.random.default_rng(0)
    rows = []
    for _ in range(DRAWS):
        threads = rng.choice(posts.thread_id.unique(), 300, replace=False)
        world = plant(posts[posts.thread_id.isin(threads)], rng).drop(columns="text")
        rows += [ut.effects(world, [move], "score").dropna(subset="answer") for move in MOVES]
    found = pd.concat(rows)
    print(pd.crosstab(found.tag, found.answer, normalize="index"))
    real = found[found.tag == "real"]
    covered = ((real.ci_low < EFFECT) & (real.ci_high > EFFECT)).mean()
    print(
        f"The effect of {EFFECT} is estimated as {real.ate.mean():.3f}, and covered in "
        f"{covered:.0%}."
    )


def correction() -> None:
    """People's labels of all but 300 posts are hidden. The outcome is the number of replies."""
    run, rng = ut.load_run(RUN), np.random.default_rng(0)
    posts = run.table("corpora/pheme").merge(run.table("corpora/pheme_scheme"), "left")
    posts = posts[posts.thread_id.isin(posts.thread_id[posts.response_type.notna()])]
    posts = posts[posts.post_id.isin(with_ancestors(posts, posts.response_type.notna()).post_id)]
    known, trees = posts.response_type.notna(), posts.filter(TREES)
    true = trees.assign(**{n: (posts.response_type == h).where(known) for n, h in HUMAN.items()})
    model = ut.load_model("flan-t5-base", dtype="int8")
    said = ut.annotate(trees.assign(text=trees.text.where(known, "")), DEFINITIONS, model)

    def estimates(rows: pd.DataFrame, **more: object) -> pd.DataFrame:
        found = ut.effects(rows.assign(text=trees.text), list(HUMAN), "replies", **more)
        return found[found.subgroup == "all"].dropna(subset="prevalence")

    whole = estimates(true).set_index("tag")
    samples = (true[known].sample(300, random_state=rng)[["post_id", *HUMAN]] for _ in range(DRAWS))
    found = pd.concat(estimates(said, human_labels=s, seed=n) for n, s in enumerate(samples))
    print(f"{known.sum():,} posts have people's labels.", whole[["prevalence", "ate"]], sep="\n")
    ends = {"prevalence": ("prevalence_low", "prevalence_high"), "ate": ("ci_low", "ci_high")}
    for name, (low, high) in ends.items():
        scores = {
            "covered": found.tag.map(whole[name]).between(found[low], found[high]),
            "width": found[high] - found[low],
        }
        print(
            name, found.assign(**scores).groupby(["tag", "estimator"])[[*scores]].mean(), sep="\n"
        )


def scale() -> None:
    for threads in (8_334, 83_334):
        posts = plant(random_trees(rng := np.random.default_rng(0), threads), rng)
        _, seconds = timed(lambda posts=posts: ut.effects(posts, MOVES[:2], "score"))
        print(
            f"{len(posts):,} posts took {seconds:.1f} s. torch is loaded: {'torch' in sys.modules}"
        )


if __name__ == "__main__":
    runs = {run.__name__: run for run in (planted, correction, scale)}
    runs.get(" ".join(sys.argv[1:]), lambda: sys.exit(__doc__))()
