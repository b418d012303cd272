"""threads_case: one thread, with C3T's sources and the effect of removing a tag."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.report.style import BLUE, GREEN, GREY, INK, VERMILION, legend_below, panels
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.threads.scheme import TAGS

TABLE = Table(
    "An illustration, picked for its large effect and so not typical: of the held-out threads "
    "nearest to 14 posts, the one where removing an observed tag moves the forecasting C3T most "
    "(with a saved model, that model). Posts run down "
    "the page, indented under their parents. Each has its tags (model-labelled, unless you gave "
    "them), with the change in its descendants' P(negative) if that tag is removed, whose sign is "
    "the opposite of the tag's effect. Arcs are the attribution weights of the paper's C3T, under "
    "the first seed. The posts' text is left out, so that the figure can be published.",
    key=("post_id", "ancestor_id"),
    columns={
        "post_id": TEXT,
        "parent_id": Nullable(TEXT),
        "line": INTEGER,
        "depth": INTEGER,
        "sentiment": Nullable(TEXT),
        "removals": TEXT,
        "ancestor_id": Nullable(TEXT),
        "weight": Nullable(NUMBER),
    },
)
IDEAL_POSTS, CANDIDATES = 14, 40
LOOKS = {
    "negative": (VERMILION, "v"),
    "neutral": (GREY, "o"),
    "positive": (GREEN, "^"),
    "no label": (INK, "x"),
}


def tabulate(
    posts: pd.DataFrame, labels: pd.DataFrame, effects: pd.DataFrame, weights: pd.DataFrame
) -> pd.DataFrame:
    """Pick the thread to show, and lay out its posts.

    Args:
        posts: The posts.
        labels: One labeller's labels.
        effects: One model's rows of `POST_EFFECTS`, for all seeds.
        weights: The first seed's rows of `ATTRIBUTIONS`.

    Returns:
        The rows of `TABLE`, in depth-first order.
    """
    labelled = posts.merge(labels)
    observed = labelled.melt("post_id", list(TAGS), "tag").dropna().query("value")
    mean = effects[effects.k == effects.k.max()].groupby(["post_id", "tag"]).effect.mean()
    removals = observed.join(-mean, on=["post_id", "tag"])
    threads = (
        labelled[labelled.thread_id.isin(effects.thread_id)]
        .groupby("thread_id")
        .depth.agg(["size", "max"])
    )
    penalty = (threads["size"] - IDEAL_POSTS).abs() + IDEAL_POSTS * (threads["max"] < 3)
    candidates = labelled[
        labelled.thread_id.isin(penalty.nsmallest(min(CANDIDATES, 1 + len(threads) // 4)).index)
    ]
    moved = candidates.post_id.map(removals.effect.abs().groupby(removals.post_id).max())
    thread = candidates.thread_id[moved.fillna(0).idxmax()]
    posts = labelled[labelled.thread_id == thread].sort_values("time").set_index("post_id")
    words = removals.tag + removals.effect.map(lambda e: "" if pd.isna(e) else f" {e:+z.3f}")
    drawn = posts.loc[list(_walk(posts, thread))].assign(line=range(len(posts)))
    drawn["removals"] = (
        words.groupby(removals.post_id).agg(", ".join).reindex(drawn.index, fill_value="")
    )
    return drawn.reset_index().merge(weights, "left", "post_id")


def _walk(posts: pd.DataFrame, root: str) -> Iterator[str]:
    waiting = [root]
    while waiting:
        yield (post := waiting.pop())
        waiting += list(posts.index[posts.parent_id == post])[::-1]


def draw(table: pd.DataFrame) -> Figure:
    """Return the thread in `table` as an indented tree, with arcs for the attribution weights."""
    posts = table.drop_duplicates("post_id").set_index("post_id").fillna({"sentiment": "no label"})
    figure, axes = panels(1, 1, height=0.4 + 0.26 * min(len(posts), 60))
    axis, right = axes[0, 0], posts.depth.max() + 1
    for post in posts.itertuples():
        if pd.notna(post.parent_id):
            parent = posts.loc[post.parent_id]
            axis.plot(
                [parent.depth, parent.depth, post.depth],
                [parent.line, post.line, post.line],
                color="#CCCCCC",
            )
        color, marker = LOOKS[post.sentiment]
        axis.plot(
            post.depth, post.line, marker, color=color, markersize=8, label=post.sentiment, zorder=3
        )
        axis.text(right, post.line, post.removals.replace("-", "−"), va="center", fontsize=8)
    _draw_weights(axis, table.dropna(subset="weight").query("depth >= 2"), posts)
    axis.set(
        xlim=(-0.5, 3.2 * right), ylim=(len(posts) - 0.4, -0.6), title=f"Thread {posts.index[0]}"
    )
    axis.set_axis_off()
    legend_below(figure, columns=5)
    return figure


def _draw_weights(axis: Axes, weights: pd.DataFrame, posts: pd.DataFrame) -> None:
    axis.plot([], [], color=BLUE, alpha=0.6, linewidth=2, label="attribution, by width")
    for row in weights.itertuples():
        source = posts.loc[row.ancestor_id]
        look = {
            "color": BLUE,
            "alpha": 0.6,
            "linewidth": 3.5 * row.weight,
            "shrinkA": 5,
            "shrinkB": 5,
        }
        arrow = {"arrowstyle": "-", "connectionstyle": "arc3,rad=0.35", **look}
        axis.annotate("", (source.depth, source.line), (row.depth, row.line), arrowprops=arrow)
