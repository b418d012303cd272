"""The stance study's declaration."""

from functools import cache, partial

from undertone.inputs.general_settings import GeneralSettings
from undertone.inputs.settings import OwnSettings
from undertone.papers.stance.claims import CLAIMS
from undertone.papers.stance.settings import StanceSettings
from undertone.report.study import Figure, ReportItem, ResultTable, Study


def has_gold_labels(own: OwnSettings) -> bool:
    """Check the user's stance tables, and say whether the run's items have any gold label.

    Without one only SICI is computed, so the tables are read while the run is planned.
    """
    return _checked(own.model_dump_json())[0] if own.stance else True


def _describe_own(run: GeneralSettings, settings: StanceSettings) -> list[str]:
    has_table = run.own.stance or run.own.passages
    return list(_checked(run.own.model_dump_json())[1]) if has_table else []


@cache
def _checked(own: str) -> tuple[bool, list[str]]:
    from undertone.papers.stance.own_items import check_files  # pandas is slow to import

    return check_files(OwnSettings.model_validate_json(own))


def _report(run: GeneralSettings, settings: StanceSettings) -> list[ReportItem]:
    gold, sici = has_gold_labels(run.own), f"raters/{settings.rater}"
    labelled = partial(Figure, shown=gold)
    return [
        labelled("overview", ["figures/regimes"], title="Accuracy as items get harder"),
        Figure("spread", [sici], shown=not gold, title="How hard are the items?"),
        ResultTable("examples", title="Easy and hard items", quotes_text=True),
        Figure("reliability", ["controls", "agreement"], title="Can the rater judge difficulty?"),
        Figure(
            "marks",
            ["marks"],
            shown=not run.own.stance,
            title="Does SICI agree with the corpora's own marks of difficulty?",
        ),
        labelled(
            "regimes",
            ["outcomes", "fits"],
            bootstrap=True,
            title="Does accuracy drop at a threshold?",
        ),
        labelled(
            "proxies",
            ["proxies", "controls"],
            title="Does SICI predict errors better than surface features do?",
        ),
        labelled(
            "dimensions",
            ["outcomes", sici, "controls"],
            bootstrap=True,
            title="Which kinds of difficulty go with errors?",
        ),
        labelled(
            "prediction_mix",
            ["outcomes"],
            bootstrap=True,
            title="Which label does a model give too often?",
        ),
        labelled("errors", ["errors"], title="Which errors grow with difficulty?"),
        Figure(
            "corpora",
            ["abstention"],
            shown=not run.own.stance,
            title="Does 'none' rise with difficulty, or only with the gold labels?",
        ),
        labelled("interventions", ["changes"], title="Does another prompt help?"),
        ResultTable("metrics", shown=gold, title="Table: each model's scores"),
        ResultTable("best_methods", shown=gold, title="Table: the prompting methods together"),
        ResultTable("counts", title="Table: what was kept, dropped or unreadable"),
    ]


STUDY = Study(
    package=__package__,
    settings=StanceSettings,
    claims=CLAIMS,
    report=_report,
    workload=lambda run, settings: {"sample": "sample", "training": "training"},
    describe_own=_describe_own,
    own_table="stance",
    own_additions=["passages", "methods"],
)
