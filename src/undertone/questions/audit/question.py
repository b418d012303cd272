"""What the workflow needs to know of the question: where does my classifier fail?"""

from functools import cache
from typing import NamedTuple

from undertone.inputs.general_settings import GeneralSettings
from undertone.inputs.settings import OwnSettings, TableName
from undertone.report.study import Figure, OwnQuestion, ReportItem, ResultTable

TABLES: tuple[TableName, ...] = ("stance", "predictions", "stance_ratings")
UNUSED = ("stance_training", "passages", "methods")  # keys under `own`, beside the user's items


class AuditSettings(NamedTuple):
    """The user's files, the model that rates their SICI, and whether its light rater helps it."""

    own: OwnSettings
    rater: str
    light: bool


def needs_rater(settings: AuditSettings) -> bool:
    """Check the user's tables, and say whether the audit itself must have their items rated.

    Whether a model is fetched depends on the answer, so they are read while the run is planned.
    """
    return _checked(settings.own.model_dump_json())[0]


@cache
def _checked(own_as_json: str) -> tuple[bool, list[str]]:
    """Read the tables once, for whether the items lack SICI and for how each table was read."""
    # Planning imports this module, and pandas is slow to import.
    from undertone.inputs.items.predictions import read_predictions
    from undertone.questions.audit.audit import read_tables

    own = OwnSettings.model_validate_json(own_as_json)
    files = items, predictions, ratings = [own.file(name) for name in TABLES]
    assert predictions is not None
    if items is None:  # they come later, with their ratings
        read_predictions(predictions, None)
        return False, predictions.notes
    tables = read_tables(items, predictions, ratings, own.stance_target)
    notes = [note for file in files if file for note in file.notes]
    notes += [
        f"{path.name}: own.{key} is not used, as items with predictions are only audited."
        for key, path in own.paths()
        if key in UNUSED
    ]
    return "sici" not in tables.scored, notes


def _report(run: GeneralSettings, settings: AuditSettings) -> list[ReportItem]:
    return [
        Figure("confusion", ["audit_confusion"], title="Which labels are confused?"),
        Figure("difficulty", ["audit_difficulty"], title="Do harder items have more errors?"),
        Figure("confidence", ["audit_calibration"], title="Can its confidence be trusted?"),
        ResultTable("audit_errors", title="The most confident errors", quotes_text=True),
        ResultTable("audit_scores", title="Table: scores by label and by target", quotes_text=True),
    ]


QUESTION = OwnQuestion(
    package=__package__,
    report=_report,
    workload=lambda run, settings: {},
    describe_own=lambda run, settings: list(_checked(run.own.model_dump_json())[1]),
    uses_models=lambda settings: not settings.own.stance or needs_rater(settings),
)
