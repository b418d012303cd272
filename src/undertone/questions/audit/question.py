"""What the workflow needs to know of the question: where does my classifier fail?"""

from functools import cache
from typing import Any, NamedTuple

from undertone.inputs.general_settings import GeneralSettings
from undertone.inputs.settings import OwnSettings, TableName
from undertone.models.catalogue import Role
from undertone.report.study import (
    Figure,
    OwnQuestion,
    ReportItem,
    ResultTable,
    Study,
    StudySettings,
)
from undertone.section import Name, OrNone

TABLES: tuple[TableName, ...] = ("audit", "stance", "predictions", "stance_ratings")
UNUSED = ("stance_training", "passages", "methods")  # keys under `own`, beside the user's items
FIRST_FINDINGS = 3


class AuditSection(StudySettings):
    """The setting `audit`. presets/base.yaml explains each key."""

    classifiers: list[Name]
    encoder: OrNone[Name]

    def roles(self) -> list[Role]:
        """List the settings that name models."""
        return [
            Role("classifiers", "classification", self.classifiers),
            Role("encoder", "embedding", [self.encoder] if self.encoder else []),
        ]


class AuditSettings(NamedTuple):
    """The user's files, the setting `audit`, any rater of SICI, and whether that is helped."""

    own: OwnSettings
    section: AuditSection
    rater: str | None = None
    light: bool = False


class Plan(NamedTuple):
    """What the user's tables ask of a run.

    Attributes:
        rater: The model that rates the items' SICI, if the audit must.
        encoder: The one that embeds them, if there are enough.
        has_sici: Whether the items have a SICI, or will get one.
        has_several: Whether there are several systems.
        notes: Sentences on how each table was read.
    """

    rater: str | None
    encoder: str | None
    has_sici: bool
    has_several: bool
    notes: list[str]


def plan(settings: AuditSettings) -> Plan:
    """Check the user's tables while the run is planned, as they decide which models are fetched."""
    return _plan(settings.own.model_dump_json(), settings.section.model_dump_json(), settings.rater)


@cache
def _plan(own_as_json: str, section_as_json: str, rater: str | None) -> Plan:
    # Planning imports this module, and pandas is slow to import.
    from undertone.inputs.items.predictions import read_predictions
    from undertone.questions.audit.tables import has_topics, rater_for, read_tables

    own = OwnSettings.model_validate_json(own_as_json)
    section = AuditSection.model_validate_json(section_as_json)
    files = audited, stance, predictions, ratings = [own.file(name) for name in TABLES]
    if not (items := audited or stance):  # they come later, with their ratings
        assert predictions is not None
        systems = read_predictions(predictions, None).model.nunique() + len(section.classifiers)
        return Plan(None, section.encoder, True, systems > 1, predictions.notes)
    tables = read_tables(
        items, predictions, ratings, own.stance_target, {}, bool(section.classifiers)
    )
    rater, said = rater_for(tables, rater), tables.predictions
    notes = [note for file in files if file for note in file.notes]
    notes += [
        f"{path.name}: own.{key} is not used, as items with predictions are only audited."
        for key, path in own.paths()
        if key in UNUSED
    ]
    systems = len(section.classifiers) + (0 if said is None else said.model.nunique())
    encoder = section.encoder if has_topics(tables.scored) else None
    return Plan(rater, encoder, bool(rater) or "sici" in tables.every, systems > 1, notes)


def _report(run: GeneralSettings, settings: AuditSettings) -> list[ReportItem]:
    planned = plan(settings)
    return [
        Figure("slices", ["audit_slices", "audit_scores"], title="Where do the errors gather?"),
        ResultTable(
            "audit_highlights", title="All the findings", layout="findings", quotes_text=True
        ),
        Figure("confusion", ["audit_confusion"], title="Which labels are confused?"),
        Figure(
            "difficulty",
            ["audit_difficulty"],
            shown=planned.has_sici,
            title="Do harder items have more errors?",
        ),
        Figure("confidence", ["audit_calibration"], title="Can its confidence be trusted?"),
        ResultTable("audit_errors", title="The most confident errors", quotes_text=True),
        ResultTable(
            "audit_first_suspects", title="The gold labels to check first", quotes_text=True
        ),
        ResultTable("audit_slices", title="Table: the slices", quotes_text=True),
        ResultTable(
            "audit_differences",
            shown=planned.has_several,
            title="Table: the slices on which systems differ",
            quotes_text=True,
        ),
        ResultTable("audit_scores", title="Table: scores by label and by target", quotes_text=True),
    ]


QUESTION = OwnQuestion(
    package=__package__,
    report=_report,
    workload=lambda run, settings: {},
    describe_own=lambda run, settings: list(plan(settings).notes),
    uses_models=lambda settings: (
        bool(settings.rater) and (not settings.own.stance or bool(plan(settings).rater))
    ),
)
# Where no rater adds SICI, the question runs under its own name, whose settings these are.
STUDY: Study[Any] = Study(
    package=__package__, settings=AuditSection, claims=(), own_table="audit", report=_report
)
