"""What the workflow needs to know of the question: what may I conclude from a model's labels?"""

from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.catalogue import Role
from undertone.report.study import Figure, ReportItem, ResultTable, Study, StudySettings
from undertone.section import Name, OrNone


class MeasureSettings(StudySettings):
    """The setting `measure`. presets/base.yaml explains each key."""

    labeller: Name
    encoder: OrNone[Name]
    family: Literal["linear", "logistic"]
    terms: list[str]
    sheet_items: Annotated[int, Field(ge=20, le=100_000)]
    width: OrNone[PositiveFloat]

    def roles(self) -> list[Role]:
        """List the settings that name models."""
        encoders = [self.encoder] if self.encoder else []
        return [
            Role("labeller", "language", [self.labeller]),
            Role("encoder", "embedding", encoders),
        ]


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
