"""The labeller's positive control."""

import pandas as pd

from undertone.report.verdict import Control, control_result
from undertone.schema import matrix
from undertone.stats.association import auc
from undertone.stats.bootstrap import Bootstrap
from undertone.status import Status
from undertone.threads.labeller import Classifier
from undertone.threads.scheme import TAGS
from undertone.threads.tables import LABEL_QUALITY


def label_quality(
    examples: pd.DataFrame,
    vectors: pd.Series,
    classifiers: dict[str, Classifier],
    labels: pd.DataFrame,
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    given = labels.assign(sentiment=labels.sentiment == classifiers["sentiment"].target)
    table = []
    for task in ("sentiment", *TAGS):
        rows = examples[examples.task == task]
        check = rows[rows.use == "check"]
        row = {
            "task": task,
            "origin": ", ".join(rows.origin.unique()),
            "n_fit": rows.label[rows.use == "fit"].count(),
            "n_check": len(check),
            "control": Control.NOT_RUN,
            "status": Status.TOO_FEW,
        }
        if classifier := classifiers.get(task):
            row |= {"share": given[task].mean(), "status": Status.OK}
            if len(check):
                scores = classifier.score(matrix(vectors[check.text_id]))
                estimate = bootstrap.statistic(auc, scores, check.label == classifier.target)
                row |= estimate._asdict() | {"control": control_result(estimate)}
        table.append(row)
    return pd.DataFrame(table, columns=list(LABEL_QUALITY.columns))
