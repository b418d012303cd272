"""threads_models: C3T beside its baselines."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.report.style import BLUE, GREY, ORANGE, legend_below, panels, say
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.threads.analysis.metrics import BY_REFERENCE, SOURCE_RULES
from undertone.threads.figures.labels import label_note
from undertone.threads.names import METRICS, SUBSETS, model_name
from undertone.threads.scheme import EVENT_OUT, IN_DOMAIN

TABLE = Table(
    "Test scores: a dot is the mean over seeds, and its bar their range. The controls are the grey "
    "rules, which need no training. Sources are scored on replies with two or more ancestors, as "
    "with one they cannot be wrong. Labels that you did not give are model-labelled, and each "
    "title gives their control: a score on them is agreement with another model, and cannot be "
    "compared with the paper's. The reference set's row is weighted, and is against labels that no "
    "model was trained on. Bi-GCN and GACL read later posts.",
    key=("test_set", "metric", "model"),
    columns={
        **dict.fromkeys(["test_set", "metric", "model", "labels"], TEXT),
        **dict.fromkeys(["mean", "lowest", "highest"], Nullable(NUMBER)),
        "seeds": INTEGER,
        "n": INTEGER,
    },
)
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
    """Summarise each model's test scores over its seeds.

    Args:
        metrics: The rows of `METRICS`.
        quality: One labeller's rows of `QUALITY`.
        baselines: The trained baselines' names.

    Returns:
        The rows of `TABLE`.
    """
    compared = metrics[metrics.model.isin(["c3t", *baselines, "majority", *SOURCE_RULES])]
    parts = []
    for name, (setting, whole, deep) in TEST_SETS.items():
        prefix = BY_REFERENCE if name == REFERENCE_SET else ""
        for metric, kind in SUBSETS.items():
            subset = whole if kind == "all" else deep
            rows = compared[(compared.setting == setting) & (compared.subset == subset)]
            note = label_note(quality, prefix + metric)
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
    """Return a panel for each test set and metric in `table`, with a row for each model."""
    test_sets, models = table.groupby("test_set", sort=False), list(table.model.unique())
    figure, axes = panels(len(test_sets), len(METRICS), height=0.9 + 0.21 * len(models))
    for row, (test_set, rows) in zip(axes, test_sets, strict=True):
        for axis, (metric, name) in zip(row, METRICS.items(), strict=True):
            scores = rows[rows.metric == metric]
            _draw_panel(axis, scores, models)
            if scores.empty:
                say(axis, "not scored")
            notes = [f"n = {first.n:,}\n{first.labels}" for first in scores.head(1).itertuples()]
            axis.set(xlabel="points", xlim=(0, 100))
            axis.set_title("\n".join([name, *notes]), fontsize=8.5)
        row[0].set_ylabel(test_set, fontweight="bold")
    names = list(map(model_name, models))
    axes[0, 0].set(yticks=range(len(models)), yticklabels=names, ylim=(len(models) - 0.5, -0.5))
    legend_below(figure, columns=3)
    return figure


def _draw_panel(axis: Axes, scores: pd.DataFrame, models: list[str]) -> None:
    axis.grid(axis="y", visible=False)
    for row in scores.dropna(subset="mean").itertuples():
        if not row.seeds:
            color, label = GREY, "rule without training"
        else:
            color, label = (BLUE, "C3T") if row.model == "c3t" else (ORANGE, "trained baseline")
        y, points = models.index(row.model), 100 * row.mean
        axis.hlines(y, 100 * row.lowest, 100 * row.highest, color=color)
        axis.plot(points, y, "o", color=color, label=label)
        x, side = (
            (100 * row.lowest - 5, "right") if points > 50 else (100 * row.highest + 5, "left")
        )
        axis.text(x, y, f"{points:.1f}", ha=side, va="center", fontsize=8)
