"""threads_models: C3T beside its baselines."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.papers.threads.analysis.metrics import BY_REFERENCE, SOURCE_RULES
from undertone.papers.threads.labelling.quality import SOURCE, primary_controls
from undertone.papers.threads.scheme import EVENT_OUT, IN_DOMAIN
from undertone.papers.threads.variants import METRIC_NAMES, model_name
from undertone.report.style import BLUE, GREY, ORANGE, panels, say
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table


def label_note(quality: pd.DataFrame, metric: str) -> str:
    """Say for a panel's title how a metric's labels did, as in "labels passed (AUC 0.80)".

    Shift is derived from sentiment, and has no control of its own.
    """
    if metric.startswith(BY_REFERENCE):
        return "by the reference set"
    if metric == "shift_f1":
        return "labels derived, not checked"
    task = "sentiment" if metric.endswith("f1") else SOURCE
    row = primary_controls(quality).loc[task]
    auc = "" if pd.isna(row.value) else f" (AUC {row.value:.2f})"
    return f"{'your labels; any others' if row.by_user else 'labels'} {row.result}{auc}"


def only_saying(reason: str) -> Figure:
    """Draw only the reason why there is nothing to draw."""
    figure, axes = panels(1, 1, height=1)
    axes[0, 0].set_axis_off()
    say(axes[0, 0], reason)
    return figure


TABLE = Table(
    "C3T is better than a simpler model where its blue dot lies to the right. A dot is the mean "
    "test score over seeds, and its bar their range; each panel has its own scale. The controls "
    "are the grey rules, which need no training. Unless you gave them, labels are model-labelled, "
    "so a score cannot be compared with the paper's. Each title gives the labels' control. The "
    "reference set was labelled apart from those that the models learnt. Sources are scored on "
    "replies with two or more ancestors. Bi-GCN and GACL read later posts.",
    key=("test_set", "metric", "model"),
    columns={
        **dict.fromkeys(["test_set", "metric", "model", "labels"], TEXT),
        **dict.fromkeys(["mean", "lowest", "highest"], Nullable(NUMBER)),
        "seeds": INTEGER,
        "n": INTEGER,
    },
)
DRAWN = ("sentiment_f1", "shift_f1", "top1")
# With one ancestor a source cannot be wrong.
SUBSETS = {"sentiment_f1": "all", "shift_f1": "all", "top1": "deep", "mrr": "deep"}
FAR_BELOW = 0.1
REFERENCE_SET = "held-out, reference set"
TEST_SETS = {
    "held-out event": (EVENT_OUT, "all", "deep"),
    REFERENCE_SET: (EVENT_OUT, "reference", "reference_deep"),
    "your test threads": ("own", "all", "deep"),
    "in-domain": (IN_DOMAIN, "all", "deep"),
    "RumourEval, Twitter": (EVENT_OUT, "rumoureval_twitter", "rumoureval_twitter_deep"),
    "RumourEval, Reddit": (EVENT_OUT, "rumoureval_reddit", "rumoureval_reddit_deep"),
}


def tabulate(
    metrics: pd.DataFrame, quality: pd.DataFrame, baselines: Sequence[str]
) -> pd.DataFrame:
    """Summarise each model's test scores over its seeds."""
    compared = metrics[metrics.model.isin(["c3t", *baselines, "majority", *SOURCE_RULES])]
    parts = []
    for name, (setting, whole, deep) in TEST_SETS.items():
        prefix = BY_REFERENCE if name == REFERENCE_SET else ""
        for metric, kind in SUBSETS.items():
            subset = whole if kind == "all" else deep
            rows = compared[(compared.setting == setting) & (compared.subset == subset)]
            note = label_note(quality, prefix + metric)
            note = "by the labeller" if "RumourEval" in name else note
            rows = rows[rows.metric == prefix + metric]
            parts.append(rows.assign(test_set=name, metric=metric, labels=note))
    return (
        pd.concat(parts)
        .groupby(list(TABLE.key), sort=False, as_index=False)
        .agg(
            labels=("labels", "first"),
            mean=("value", "mean"),
            lowest=("value", "min"),
            highest=("value", "max"),
            seeds=("seed", "count"),
            n=("n", "first"),
        )
    )


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each test set and metric, with a row for each model."""
    table = table[table.metric.isin(DRAWN)].dropna(subset="mean")
    if table.empty:
        return only_saying("No thread is held out, so nothing is scored.")
    test_sets = table.groupby("test_set", sort=False)
    height = 0.9 + 0.16 * table.groupby(["test_set", "metric"]).size().max()
    figure, axes = panels(len(test_sets), len(DRAWN), height=height, share_y=False)
    for row, (test_set, rows) in zip(axes, test_sets, strict=True):
        for axis, metric in zip(row, DRAWN, strict=True):
            _draw_panel(axis, scores := rows[rows.metric == metric])
            notes = [f"n = {first.n:,}\n{first.labels}" for first in scores.head(1).itertuples()]
            axis.set_title(", ".join([METRIC_NAMES[metric], *notes]), fontsize=8)
        row[0].set_ylabel(test_set, fontweight="bold")
    figure.supxlabel("score, in points of 100", fontsize=9)
    return figure


def _draw_panel(axis: Axes, scores: pd.DataFrame) -> None:
    """A rule far below the models is given as a number, or it would hide their differences."""
    if scores.empty:
        axis.set_axis_off()
        say(axis, "not scored")
        return
    trained = scores[scores.seeds > 0]
    far = scores["mean"] < trained["mean"].min() - FAR_BELOW
    for y, row in enumerate(scores.itertuples()):
        color = GREY if not row.seeds else BLUE if row.model == "c3t" else ORANGE
        if far[row.Index]:
            text, across = f"← {100 * row.mean:.0f}", axis.get_yaxis_transform()
            axis.text(0.02, y, text, va="center", color=GREY, fontsize=8, transform=across)
        else:
            axis.hlines(y, 100 * row.lowest, 100 * row.highest, color=color)
            axis.plot(100 * row.mean, y, "o", color=color)
    names = [
        model_name(model).replace(", reply minus parent", ", difference") for model in scores.model
    ]
    axis.set_yticks(range(len(scores)), names, fontsize=8)
    axis.set_ylim(len(scores) - 0.5, -0.5)
    axis.margins(x=0.1)
    axis.grid(axis="y", visible=False)
