"""threads_models: C3T beside its baselines."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undertone.report.style import BLUE, GREY, ORANGE, legend_below, panels
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table

TABLE = Table(
    "Test scores: a dot is the mean over seeds, and its bar their range. The controls are the grey "
    "rules, which need no training. Sources are scored on replies with two or more ancestors, as "
    "with one they cannot be wrong. The labels are the light labeller's, so a score is agreement "
    "with another model, and cannot be compared with the paper's.",
    key=("setting", "metric", "model"),
    columns={
        "setting": TEXT,
        "metric": TEXT,
        "model": TEXT,
        "subset": TEXT,
        **dict.fromkeys(["mean", "lowest", "highest"], Nullable(NUMBER)),
        "seeds": INTEGER,
        "n": INTEGER,
    },
)
PANELS = {
    "sentiment_f1": ("all", "Sentiment macro-F1"),
    "shift_f1": ("all", "Shift macro-F1"),
    "top1": ("deep", "Source Top-1"),
    "mrr": ("deep", "Source MRR"),
}
SETTING_NAMES = {"event_out": "held-out event", "in_domain": "in-domain"}
MODEL_NAMES = {"c3t": "C3T", "text": "text only"}


def tabulate(metrics: pd.DataFrame) -> pd.DataFrame:
    shown = metrics[metrics.subset == metrics.metric.map(lambda metric: PANELS[metric][0])]
    return shown.groupby([*TABLE.key, "subset"], sort=False, as_index=False).agg(
        mean=("value", "mean"),
        lowest=("value", "min"),
        highest=("value", "max"),
        seeds=("seed", "count"),
        n=("n", "first"),
    )


def draw(table: pd.DataFrame) -> Figure:
    settings = table.groupby("setting", sort=False)
    figure, axes = panels(len(settings), len(PANELS), height=2.2)
    models = list(table.model.unique())
    for row, (setting, rows) in zip(axes, settings, strict=True):
        for axis, (metric, (_, name)) in zip(row, PANELS.items(), strict=True):
            scores = rows[rows.metric == metric]
            _draw_panel(axis, scores, models)
            axis.set(title=f"{name}\nn = {scores.n.max():,} posts", xlabel="points", xlim=(0, 100))
        row[0].set_ylabel(SETTING_NAMES[setting], fontweight="bold")
    names = [MODEL_NAMES.get(model, model.replace("_", " ")) for model in models]
    axes[0, 0].set(yticks=range(len(models)), yticklabels=names, ylim=(len(models) - 0.5, -0.8))
    legend_below(figure, columns=3)
    return figure


def _draw_panel(axis: Axes, scores: pd.DataFrame, models: list[str]) -> None:
    for row in scores.dropna(subset="mean").itertuples():
        if not row.seeds:
            color, label = GREY, "rule without training"
        elif row.model == "c3t":
            color, label = BLUE, f"C3T ({row.seeds} seeds)"
        else:
            color, label = ORANGE, "trained baseline"
        y, points = models.index(row.model), 100 * row.mean
        axis.hlines(y, 100 * row.lowest, 100 * row.highest, color=color)
        axis.plot(points, y, "o", color=color, label=label)
        axis.text(points, y - 0.22, f"{points:.1f}", ha="center", fontsize=8)
