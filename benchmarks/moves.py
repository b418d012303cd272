"""How often the answers about a user's moves are right, on PHEME's trees, and how they scale.

python -m benchmarks.moves planted [MOVE ...] | correction | scale
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import undertone as ut
from benchmarks.ratio import timed
from benchmarks.worlds.moves import EFFECT, plant, random_trees
from undertone.own.frames import read_frame
from undertone.threads.moves.estimates import move_effects, summary
from undertone.threads.moves.measurements import Measurements
from undertone.threads.moves.reading import HumanLabels
from undertone.threads.moves.sheet import draw_sample
from undertone.threads.own import COLUMNS, posts_of
from undertone.threads.trees import depths

RUN = Path(os.environ.get("UNDERTONE_RUN", "results/laptop"))  # a run that has read PHEME
DRAWS = int(os.environ.get("UNDERTONE_DRAWS", 200))
MOVES = ["real", "random", "heated", "echo"]
TREES = ["post_id", "parent_id", "thread_id", "time", "event", "author_id", "text"]
DEFINITIONS = {
    "disagrees": "The author disputes or denies something.",
    "asks": "The author asks for more information.",
}
HUMAN = {"disagrees": "disagreed", "asks": "appeal-for-more-information"}


def planted(*moves: str) -> None:
    """Each draw takes 300 real threads, and each move is asked about alone."""
    posts, rng = ut.load_run(RUN).table("threads/posts")[TREES], np.random.default_rng(0)
    rows = []
    for _ in range(DRAWS):
        threads = rng.choice(posts.thread_id.unique(), 300, replace=False)
        world = plant(posts[posts.thread_id.isin(threads)], rng).drop(columns="text")
        rows += [
            ut.effects(world, [move], "score").dropna(subset="answer") for move in moves or MOVES
        ]
    found = pd.concat(rows)
    print(pd.crosstab(found.tag, found.answer, normalize="index"))
    if (real := found[found.tag == "real"]).empty:
        return
    covered = ((real.ci_low < EFFECT) & (real.ci_high > EFFECT)).mean()
    print(
        f"The effect of {EFFECT} is estimated as {real.ate.mean():.3f}, and covered in "
        f"{covered:.0%}."
    )


def correction() -> None:
    """All but about 300 of people's labels are hidden, at random and as the sheet draws them."""
    run, rng = ut.load_run(RUN), np.random.default_rng(0)
    posts = run.table("corpora/pheme").merge(run.table("corpora/pheme_scheme"), "left")
    posts = posts[posts.thread_id.isin(posts.thread_id[posts.response_type.notna()])]
    posts = posts[depths(posts).notna()].reset_index(drop=True)
    known, trees = posts.response_type.notna(), posts.filter(TREES)
    true = pd.DataFrame(
        {n: (posts.response_type == h).where(known) for n, h in HUMAN.items()}, dtype=float
    )
    model = ut.load_model("flan-t5-base", dtype="int8")
    labelled = ut.annotate(trees.assign(text=trees.text.where(known, "")), DEFINITIONS, model)
    said = labelled[list(HUMAN)].astype(float)
    confidence = labelled[[f"{name}_confidence" for name in HUMAN]].set_axis(list(HUMAN), axis=1)
    linked = posts_of(read_frame(trees, "posts", COLUMNS, len(trees)))[0]
    print(f"{known.sum():,} posts in {linked.thread_id.nunique()} threads have people's labels.")

    def at_random(measured: Measurements) -> HumanLabels:
        return HumanLabels(
            true[measured.moves][known].sample(300, random_state=rng).reindex(true.index)
        )

    def by_sheet(measured: Measurements) -> HumanLabels:
        key = draw_sample(measured, 300, rng).reindex(true.index)
        asked = {"disagrees": key.asks_moves.eq(True), "asks": key.asks_outcome.eq(True)}
        return HumanLabels(true.where(pd.DataFrame(asked)), key.probability)

    for draw, move, outcome in [(at_random, "asks", "replies"), (by_sheet, "disagrees", "asks")]:
        measured = Measurements(linked, said, confidence, [move], outcome, 1)
        whole = summary(move_effects(replace(measured, values=true), None, rng)).iloc[0]
        found = pd.concat(
            summary(move_effects(measured, draw(measured), rng)) for _ in range(DRAWS)
        )
        print(f"\n{draw.__name__}: the effect of '{move}' on '{outcome}'")
        ends = {"prevalence": ("prevalence_low", "prevalence_high"), "ate": ("ci_low", "ci_high")}
        for name, (low, high) in ends.items():
            covered = (found[low] <= whole[name]) & (whole[name] <= found[high])
            scores = found.assign(
                covered=covered, width=found[high] - found[low], none=found[low].isna()
            )
            print(f"By all of people's labels, {name} is {whole[name]:.3f}.")
            print(scores.groupby("estimator")[[name, "covered", "width", "none"]].mean().round(3))


def scale() -> None:
    for threads in (8_334, 83_334):
        posts = plant(random_trees(rng := np.random.default_rng(0), threads), rng)
        _, seconds = timed(lambda posts=posts: ut.effects(posts, MOVES[:2], "score"))
        print(
            f"{len(posts):,} posts took {seconds:.1f} s. torch is loaded: {'torch' in sys.modules}"
        )


if __name__ == "__main__":
    runs = {run.__name__: run for run in (planted, correction, scale)}
    runs.get("".join(sys.argv[1:2]), lambda *_: sys.exit(__doc__))(*sys.argv[2:])
