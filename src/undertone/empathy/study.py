"""The empathy study's declaration."""

from dataclasses import replace

from undertone.empathy.claims import CLAIMS
from undertone.empathy.facets import FACETS
from undertone.empathy.settings import EmpathySettings
from undertone.general_settings import GeneralSettings
from undertone.own.settings import OwnSettings
from undertone.study import Figure, ReportItem, ResultTable, Study


def follows_paper(run: GeneralSettings) -> bool:
    """Return whether `run` makes the tables of the paper's protocol, which needs labelled texts."""
    if not run.own.name_of_concept():
        return True
    return bool(run.own.concept) and run.steering_search.paper_protocol


def _report(run: GeneralSettings, settings: EmpathySettings) -> list[ReportItem]:
    if not run.own.name_of_concept():
        return _paper_items(run, epitome=True)
    # The paper's protocol steers at the probe's peak, and its figures would contradict the answers.
    kept = [
        replace(item, shown=False, made=item.shown and follows_paper(run))
        for item in _paper_items(run, epitome=False)
    ]
    limit = {"max_loss": run.steering_search.max_loss}
    return [
        Figure("concept_test", ["concept_comparisons"], title="The vector beside its baselines"),
        ResultTable("concept_examples", title="Example replies"),
        ResultTable("exports", title="Using the vector"),
        Figure("concept_trade_off", ["concept_search"], arguments=limit, title="The strength"),
        Figure("concept_search", ["concept_search"], title="The method and the layer"),
        Figure("concept_controls", ["concept_controls"], title="Whether the scores can be trusted"),
        *kept,
    ]


def _paper_items(run: GeneralSettings, epitome: bool) -> list[ReportItem]:
    """Some items need EPITOME's labels, or its second facet."""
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
        ResultTable("prompting", shown=epitome),
        Figure("ablation", ["effects", "controls", "conditions"]),
        ResultTable("panel_preferences", shown=bool(run.returned_sheets)),
        ResultTable("examples"),
        ResultTable("exports", shown=epitome, title="Using the vectors"),
        ResultTable("counts"),
    ]


def _workload(run: GeneralSettings, settings: EmpathySettings) -> dict[str, str]:
    tables = {name: name for name in ("items", "prompts", "pairs") if follows_paper(run)}
    if run.own.name_of_concept():
        tables |= {f"concept_{name}": f"concept/{name}" for name in ("texts", "prompts")}
    return tables


def _describe_own(run: GeneralSettings, settings: EmpathySettings) -> list[str]:
    if not run.own.name_of_concept():
        return []
    from undertone.empathy.own import describe_files  # pandas is slow to import

    return describe_files(run.own, 2 * settings.probes.folds if follows_paper(run) else None)


STUDY = Study(
    "empathy",
    EmpathySettings,
    CLAIMS,
    _report,
    _workload,
    own_table="concept",
    own_subject=OwnSettings.name_of_concept,
    has_answers=lambda own: bool(own.name_of_concept()),
    describe_own=_describe_own,
)
