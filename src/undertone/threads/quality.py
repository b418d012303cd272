"""The labeller's positive control."""

import pandas as pd

from undertone.report.controls import control_auc
from undertone.report.verdict import control_result
from undertone.stats.bootstrap import Bootstrap
from undertone.status import Status
from undertone.threads.scheme import TAGS


def label_quality(
    examples: pd.DataFrame,
    checks: pd.DataFrame,
    labels: pd.DataFrame,
    posts: pd.DataFrame,
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """PHEME's checks are resampled by thread, and TweetEval's one by one."""
    units = checks.text_id.map(posts.set_index("post_id").thread_id).fillna(checks.text_id)
    given = labels.assign(sentiment=labels.sentiment.dropna() == "negative")
    table = []
    for task in ("sentiment", *TAGS):
        fitted = examples[(examples.task == task) & (examples.use == "fit")]
        check = checks[checks.task == task]
        auc = control_auc(check.score, check.positive, bootstrap, units[check.index])
        table.append(
            {
                "task": task,
                "origin": ", ".join(fitted.origin.unique()),
                "n_fit": fitted.label.count(),
                "share": given[task].dropna().astype(float).mean(),
                "n_check": len(check),
                **auc._asdict(),
                "control": control_result(auc),
                "status": Status.OK if given[task].notna().any() else Status.TOO_FEW,
            }
        )
    return pd.DataFrame(table)
