"""The empathy study's declaration."""

from undertone.empathy.claims import CLAIMS
from undertone.empathy.facets import FACETS
from undertone.empathy.settings import EmpathySettings
from undertone.general_settings import GeneralSettings
from undertone.study import Figure, ReportItem, ResultTable, Study


def _report(run: GeneralSettings, settings: EmpathySettings) -> list[ReportItem]:
    epitome = not run.own.concept  # some items need its labels, or its second facet
    predictions = [f"classifier/{facet}/predictions" for facet in FACETS]
    return [
        Figure("layers", ["probes"]),
        ResultTable("generation_side", shown=epitome),
        Figure("controls", ["controls"], declaration="TABLE" if epitome else "OWN_TABLE"),
        Figure("classifier", [predictions, "classifier_metrics"], shown=epitome),
        ResultTable("classifier_metrics", shown=epitome),
        ResultTable("agreement"),
        Figure("text_change", ["text_change", "conditions"]),
        ResultTable("words"),
        Figure("dose_response", ["scores", "generations", "controls"], bootstrap=True),
        Figure("specificity", ["effects", "controls"], shown=epitome),
        ResultTable("steering"),
        Figure("ablation", ["effects", "controls", "conditions"]),
        ResultTable("panel_preferences", shown=bool(run.returned_sheets)),
        ResultTable("examples"),
        ResultTable("counts"),
    ]


def _workload(run: GeneralSettings, settings: EmpathySettings) -> dict[str, str]:
    return {name: name for name in ("items", "prompts", "pairs")}


def _describe_own(run: GeneralSettings, settings: EmpathySettings) -> list[str]:
    if not run.own.concept:
        return []
    from undertone.empathy.own import describe_files  # pandas is slow to import

    return describe_files(run.own, least_per_level=2 * settings.probes.folds)


STUDY = Study(
    "empathy",
    EmpathySettings,
    CLAIMS,
    _report,
    _workload,
    own_table="concept",
    describe_own=_describe_own,
)
