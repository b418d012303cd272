"""What the workflow needs to know of the question: where does my classifier fail?"""

from typing import NamedTuple

from undertone.inputs.general_settings import GeneralSettings
from undertone.report.study import Figure, Question, ReportItem, ResultTable


class AuditSettings(NamedTuple):
    """The model that rates the items' SICI, and whether its light rater helps it."""

    rater: str
    light: bool


def _report(run: GeneralSettings, settings: AuditSettings) -> list[ReportItem]:
    return [
        Figure("confusion", ["audit_confusion"], title="Which labels are confused?"),
        Figure("difficulty", ["audit_difficulty"], title="Do harder items have more errors?"),
        Figure("confidence", ["audit_calibration"], title="Can its confidence be trusted?"),
        ResultTable("audit_errors", title="The most confident errors", quotes_text=True),
        ResultTable("audit_scores", title="Table: scores by label and by target", quotes_text=True),
    ]


QUESTION = Question(package=__package__, report=_report)
