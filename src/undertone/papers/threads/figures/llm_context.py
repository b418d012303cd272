"""threads_llm_context: what a prompted model gains from seeing more of the thread."""

import pandas as pd
from matplotlib.figure import Figure

from undertone.papers.threads.analysis.metrics import (
    PairedScorer,
    is_prompted,
    subsets,
)
from undertone.papers.threads.figures.models import label_note
from undertone.papers.threads.variants import METRIC_NAMES, model_name
from undertone.report.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    Look,
    dot_rows,
    legend_below,
    panels,
    say,
)
from undertone.schema import ESTIMATE, TEXT, Table
from undertone.stats.bootstrap import Bootstrap

TABLE = Table(
    "A prompted model gains from context where its blue point lies right of its orange and purple "
    "ones. Purple is a control: the same prompt, with another thread's ancestors. Scores are on a "
    "sample of the held-out event's replies, with 95% intervals over threads. C3T is its rival on "
    "the same replies, and the rule needs no training. An unreadable answer is wrong.",
    key=("metric", "model", "context"),
    columns={**dict.fromkeys(["metric", "model", "context", "labels"], TEXT), **ESTIMATE},
)
PANELS = {
    "sentiment_f1": ("prompted", "majority"),
    "shift_f1": ("prompted", "majority"),
    "top1": ("prompted_deep", "always_parent"),
}
LOOKS = {
    "post": Look("the post alone", ORANGE, "s"),
    "parent": Look("with its parent", GREEN, "^"),
    "ancestors": Look("with its ancestors", BLUE),
    "unrelated": Look("with another thread's", PURPLE, "X"),
    "c3t": Look("C3T", INK, "D"),
    "rule": Look("majority, or always the parent", GREY, "v"),
}


def tabulate(scored: pd.DataFrame, quality: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Score each prompted model with each context, beside C3T and a rule on the same replies."""
    table = []
    for metric, (subset, rule) in PANELS.items():
        rows = scored[
            subsets(scored)[subset] & (is_prompted(scored.model) | scored.model.isin(["c3t", rule]))
        ]
        scorer = PairedScorer(rows, bootstrap)
        note = label_note(quality, metric)
        for model in scorer.models(metric):
            name, _, context = model.rpartition("/")
            line = (
                (model_name(name), context) if name else ("controls", model.replace(rule, "rule"))
            )
            table.append((metric, *line, note, *scorer.score(model, metric).estimate))
    return pd.DataFrame(table, columns=list(TABLE.columns))


def draw(table: pd.DataFrame) -> Figure:
    """Draw a panel for each metric that was asked for, with a row for each model."""
    others = table.context.map({"c3t": "C3T", "rule": "a rule"})
    table = table.assign(model=others.fillna(table.model))
    lines = sorted(table.model.unique(), key=lambda name: name in set(others))
    asked = list(table.metric[others.isna()].unique()) or list(PANELS)
    figure, axes = panels(1, len(asked), height=1 + 0.5 * max(len(lines), 1))
    for axis, metric in zip(axes.flat, asked, strict=True):
        rows = table[table.metric == metric]
        title = "\n".join([METRIC_NAMES[metric], *rows.labels.unique()])
        axis.set_title(title, fontsize=8.5)
        axis.set_xlim(0, 1)
        if rows.empty:
            say(axis, "Not asked.")
        else:
            for kinds in (list(LOOKS)[:4], ["c3t"], ["rule"]):
                dot_rows(axis, rows, "model", lines, "context", {k: LOOKS[k] for k in kinds})
    legend_below(figure, columns=3)
    return figure
