"""What the workflow needs to know of the question: what may I conclude from a model's labels?"""

from typing import Any

from undertone.inputs.general_settings import GeneralSettings
from undertone.questions.measure.settings import MeasureSettings
from undertone.report.study import Figure, ReportItem, ResultTable, Study


def _describe_own(run: GeneralSettings, settings: MeasureSettings) -> list[str]:
    from undertone.questions.measure.own import read_texts  # pandas is slow to import

    file = run.own.file("measure")
    assert file is not None
    read_texts(file, run.own)
    return file.notes


def _report(run: GeneralSettings, settings: MeasureSettings) -> list[ReportItem]:
    is_checked = bool(run.own.human_labels)
    return [
        Figure("estimates", ["estimates"], title="Each term, before and after the correction"),
        ResultTable("for_print", title="Table: the estimates"),
        ResultTable("errors", shown=is_checked, title="Table: where the model errs"),
        ResultTable(
            "coders", shown=is_checked, title="Table: the coders, and the model beside them"
        ),
    ]


QUESTION: Study[Any] = Study(
    package=__package__,
    settings=MeasureSettings,
    claims=(),
    own_table="measure",
    report=_report,
    workload=lambda run, settings: {"texts": "texts"},
    describe_own=_describe_own,
)
