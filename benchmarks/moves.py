"""How often the answers about a user's moves are right, on PHEME's trees, and how they scale.

python -m benchmarks.moves planted [MOVE ...] | worded | labeller [MODEL] | correction | scale
"""

import os
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import undertone as ut
from benchmarks.ratio import timed
from benchmarks.worlds.moves import EFFECT, plant, plant_in_words
from undertone.annotation.controls import control_auc
from undertone.inputs.posts.reader import read_posts
from undertone.inputs.posts.trees import depths
from undertone.questions.moves.comparison import Comparison, comparisons
from undertone.questions.moves.estimates import corrected_rows
from undertone.questions.moves.measurements import HumanLabels, Measurements
from undertone.questions.moves.sheet import draw_sample, post_weights, stratified_chances
from undertone.stats.bootstrap import Bootstrap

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


def worded() -> None:
    """The move is a question mark, and the replies' scores follow the post's other words."""
    posts, rng = ut.load_run(RUN).table("threads/posts")[TREES], np.random.default_rng(0)
    rows = []
    for effect in (0, EFFECT) * DRAWS:
        threads = rng.choice(posts.thread_id.unique(), 600, replace=False)
        world = plant_in_words(posts[posts.thread_id.isin(threads)], rng, effect)
        found = ut.effects(world, ["asks"], "score").dropna(subset="answer")
        rows.append(found.assign(effect=effect))
    found = pd.concat(rows, ignore_index=True)
    print(pd.crosstab(found.effect, found.answer, normalize="index"))
    found["covered"] = (found.ci_low < found.effect) & (found.effect < found.ci_high)
    print(found.groupby("effect")[["ate", "covered"]].mean())


def labeller(*model: str) -> None:
    """`ut.annotate`, with its defaults, against people's labels of the test event's replies."""
    run, bootstrap = ut.load_run(RUN), Bootstrap(np.random.default_rng(0), 2000)
    posts = run.table("corpora/pheme").merge(run.table("corpora/pheme_scheme"))
    posts = posts[posts.response_type.notna() & (posts.event == "sydneysiege")]
    labelled = ut.annotate(posts, DEFINITIONS, *model)
    for name, human in HUMAN.items():
        rows = labelled.dropna(subset=name)
        true, said = rows.response_type == human, rows[name].astype(bool)
        auc = control_auc(rows[f"{name}_confidence"], true, bootstrap, rows.thread_id)
        print(
            f"{name}: AUC {auc.value:.3f} ({auc.ci_low:.3f} to {auc.ci_high:.3f}), precision "
            f"{true[said].mean():.2f} and recall {said[true].mean():.2f}. People say yes to "
            f"{true.sum()} of the {len(rows)} posts that it labelled, of {len(posts)}."
        )


def correction() -> None:
    """All but 300 of people's labels are hidden, as the sheet draws them, and as it once did."""
    run, rng = ut.load_run(RUN), np.random.default_rng(0)
    posts = run.table("corpora/pheme").merge(run.table("corpora/pheme_scheme"), "left")
    posts = posts[posts.thread_id.isin(posts.thread_id[posts.response_type.notna()])]
    posts = posts[depths(posts).notna()].reset_index(drop=True)
    known, trees = posts.response_type.notna(), posts.filter(TREES)
    true = pd.DataFrame(
        {n: (posts.response_type == h).where(known) for n, h in HUMAN.items()}, dtype=float
    )
    labelled = ut.annotate(trees.assign(text=trees.text.where(known, "")), DEFINITIONS)
    said = labelled[list(HUMAN)].astype(float)
    confidence = labelled[[f"{name}_confidence" for name in HUMAN]].set_axis(list(HUMAN), axis=1)
    linked = read_posts(trees).posts
    rows = pd.Index(trees.post_id).get_indexer(linked.post_id)
    known, true, said, confidence = (
        each.iloc[rows].reset_index(drop=True) for each in (known, true, said, confidence)
    )
    print(f"{known.sum():,} posts in {linked.thread_id.nunique()} threads have people's labels.")

    for move, outcome in [("asks", "replies"), ("disagrees", "any_reply"), ("disagrees", "asks")]:
        measured = Measurements(linked, said, confidence, [move], outcome, 1)
        scale, weights = comparisons(measured)[-1], post_weights(measured)

        def estimate(labels: pd.DataFrame, chance: pd.Series, scale: Comparison = scale) -> list:
            checked = replace(scale.measured, human=HumanLabels(labels, chance))
            vars(comparison := replace(scale, measured=checked))["design"] = scale.design
            row = next(corrected_rows(comparison, checked.moves[0], controls=False))
            return [row["ate"], row["ci_low"], row["ci_high"]]

        def by_sheet(weights: np.ndarray, size: int, measured: Measurements = measured) -> list:
            key = draw_sample(measured, weights, size, rng).reindex(true.index)
            asked = {measured.outcome: key.asks_outcome, measured.moves[0]: key.asks_moves}
            kept = true.filter(asked).where(pd.DataFrame(asked).eq(True))
            return estimate(kept, key.probability)

        whole = estimate(true.filter([move, outcome]), pd.Series(1.0, true.index))[0]
        _, low, high = np.transpose([by_sheet(weights, 300) for _ in range(DRAWS)])
        strata, sizes = stratified_chances(measured, 300), [300, 600, 1200]
        before = [
            np.nanmedian([np.diff(by_sheet(strata, size))[1] for _ in range(DRAWS // 10)])
            for size in sizes
        ]
        width = np.nanmedian(high - low)  # a few sheets give a huge one
        needed = np.exp(np.interp(-np.log(width), -np.log(before), np.log(sizes)))
        print(
            f"{move} on {outcome}: {np.mean((low <= whole) & (whole <= high)):.1%} cover "
            f"{whole:.2f}, and {np.isnan(low).mean():.0%} give none. The width is {width:.3f}, "
            f"and by strata {before[0]:.3f}. They would need {needed:.0f} labels.",
            flush=True,
        )


def scale() -> None:
    """Time `ut.effects` on PHEME's threads, with texts, authors and times, at two sizes."""
    ids, rng = ["post_id", "parent_id", "thread_id", "author_id"], np.random.default_rng(0)
    real = ut.load_run(RUN).table("threads/posts")[[*ids, "time", "event", "text"]]
    real = real.sort_values("thread_id")
    for size in (100_000, 1_000_000):
        copies = range(1 + size // len(real))
        posts = pd.concat(real.assign(**{i: real[i] + f"_{n}" for i in ids}) for n in copies)
        posts = plant_in_words(plant(posts.head(size).reset_index(drop=True), rng), rng, 0.5)
        posts["likes"] = np.exp(1.5 * posts.score).round()  # a heavy tail
        for outcome in ("score", "likes"):
            _, seconds = timed(partial(ut.effects, posts, ["asks", "random"], outcome))
            print(f"{size:,} posts, {outcome}: {seconds:.1f} s")


if __name__ == "__main__":
    runs = {run.__name__: run for run in (planted, worded, labeller, correction, scale)}
    runs.get("".join(sys.argv[1:2]), lambda *_: sys.exit(__doc__))(*sys.argv[2:])
