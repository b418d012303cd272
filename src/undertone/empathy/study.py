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
        _replies("concept_strengths", "Replies side by side, as the strength grows"),
        _replies("concept_examples", "Test replies, with the vector and with a system prompt"),
        ResultTable("exports", title="How to use the vector", layout="code"),
        Figure(
            "concept_trade_off",
            ["concept_search"],
            arguments=limit,
            title="How far can the strength go before replies suffer?",
        ),
        Figure("concept_search", ["concept_search"], title="Which method and layer work best?"),
        Figure("concept_controls", ["concept_controls"], title="Can the scores be trusted?"),
        *kept,
    ]


def _replies(name: str, title: str) -> ResultTable:
    return ResultTable(name, title=title, layout="replies", quotes_text=True)


def _paper_items(run: GeneralSettings, epitome: bool) -> list[ReportItem]:
    """Some items need EPITOME's labels, or its second facet."""
    predictions = [f"classifier/{facet}/predictions" for facet in FACETS]
    return [
        Figure("overview", ["figures/dose_response"], shown=epitome, title="Steering for warmth"),
        _replies("examples", "Replies side by side, as the strength grows"),
        Figure("layers", ["probes"], title="At which layers can empathy be read?"),
        Figure(
            "controls",
            ["controls"],
            declaration="TABLE" if epitome else "OWN_TABLE",
            title="Can the judges and the classifier measure empathy?",
        ),
        Figure(
            "dose_response",
            ["scores", "generations", "controls"],
            bootstrap=True,
            title="Does a stronger push change the score more?",
        ),
        Figure(
            "specificity",
            ["effects", "controls"],
            shown=epitome,
            title="Does a direction move only its own facet?",
        ),
        Figure(
            "ablation",
            ["effects", "controls", "conditions"],
            title="Does the model need the direction?",
        ),
        Figure(
            "text_change",
            ["text_change", "conditions"],
            title="How far does steering rewrite a reply?",
        ),
        Figure(
            "classifier",
            [predictions, "classifier_metrics"],
            shown=epitome,
            title="How well does the classifier match people's labels?",
        ),
        ResultTable("steering", title="Table: the effects of steering"),
        ResultTable("prompting", shown=epitome, title="Table: steering beside a system prompt"),
        ResultTable("words", title="Table: the words that steering moves", quotes_text=True),
        ResultTable("agreement", title="Table: whether the instruments agree"),
        ResultTable("classifier_metrics", shown=epitome, title="Table: the classifier's scores"),
        ResultTable(
            "generation_side", shown=epitome, title="Table: a direction from the model's own words"
        ),
        ResultTable(
            "panel_preferences", shown=bool(run.returned_sheets), title="Table: what people prefer"
        ),
        ResultTable("counts", title="Table: what was kept, dropped or unreadable"),
        ResultTable("exports", shown=epitome, title="How to use the vectors", layout="code"),
    ]


def _workload(run: GeneralSettings, settings: EmpathySettings) -> dict[str, str]:
    tables = {name: name for name in ("items", "prompts", "pairs") if follows_paper(run)}
    if run.own.name_of_concept():
        tables |= {f"concept_{name}": f"concept/{name}" for name in ("texts", "prompts")}
    else:
        tables["corpus"] = "corpora/epitome"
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
    write_up="undertone.empathy.write_up",
)
