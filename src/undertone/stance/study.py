"""The stance study's declaration."""

from dataclasses import replace
from functools import cache

from undertone.general_settings import GeneralSettings
from undertone.own.settings import OwnSettings
from undertone.stance.claims import CLAIMS
from undertone.stance.settings import StanceSettings
from undertone.study import Figure, ReportItem, ResultTable, Study


def has_gold_labels(own: OwnSettings) -> bool:
    """Check the user's stance tables, and say whether the run's items have gold labels.

    Which rules run depends on the answer, so the tables are read while the run is planned.

    Args:
        own: The setting `own`.

    Returns:
        False if the user's items have no label at all, so that only SICI can be computed.
    """
    return _checked(own.model_dump_json())[0] if own.stance or own.predictions else True


def _describe_own(run: GeneralSettings, settings: StanceSettings) -> list[str]:
    has_table = run.own.stance or run.own.predictions or run.own.passages
    return list(_checked(run.own.model_dump_json())[1]) if has_table else []


@cache
def _checked(own: str) -> tuple[bool, list[str]]:
    from undertone.stance.own_checks import check_files  # pandas is slow to import

    return check_files(OwnSettings.model_validate_json(own))


def _report(run: GeneralSettings, settings: StanceSettings) -> list[ReportItem]:
    audit: list[ReportItem] = [
        Figure("confusion", ["audit_confusion"], title="Which labels are confused"),
        Figure("difficulty", ["audit_difficulty"], title="Whether harder items have more errors"),
        Figure("confidence", ["audit_calibration"], title="Calibration"),
        ResultTable("audit_errors", title="The most confident errors"),
        ResultTable("audit_scores", title="Scores by label and by target"),
    ]
    paper = [
        replace(i, shown=i.shown and not run.own.audit_only) for i in _paper_items(run, settings)
    ]
    return [*audit, *paper] if run.own.predictions else paper


def _paper_items(run: GeneralSettings, settings: StanceSettings) -> list[ReportItem]:
    gold, sici = has_gold_labels(run.own), f"raters/{settings.rater}"
    return [
        Figure("reliability", ["controls", "agreement"]),
        ResultTable("metrics", shown=gold),
        Figure("regimes", ["outcomes", "fits"], bootstrap=True, shown=gold),
        Figure("proxies", ["proxies"], shown=gold),
        Figure("dimensions", ["outcomes", sici, "controls"], bootstrap=True, shown=gold),
        Figure("prediction_mix", ["outcomes"], bootstrap=True, shown=gold),
        Figure("errors", ["errors"], shown=gold),
        Figure("corpora", ["abstention"], shown=not run.own.stance),
        Figure("interventions", ["changes"], shown=gold),
        ResultTable("best_methods", shown=gold),
        ResultTable("examples"),
        ResultTable("counts"),
    ]


def _workload(run: GeneralSettings, settings: StanceSettings) -> dict[str, str]:
    names = ["sample", "training", *(["passages"] if run.own.passages else [])]
    return {name: name for name in names}


STUDY = Study(
    "stance",
    StanceSettings,
    CLAIMS,
    _report,
    _workload,
    own_table="stance",
    has_answers=lambda own: bool(own.predictions),
    own_triggers=["predictions"],
    own_additions=["passages", "methods"],
    describe_own=_describe_own,
)
