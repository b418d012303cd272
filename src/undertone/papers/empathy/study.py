"""The empathy study's declaration."""

from undertone.inputs.general_settings import GeneralSettings
from undertone.papers.empathy.claims import CLAIMS
from undertone.papers.empathy.design import FACETS
from undertone.papers.empathy.settings import EmpathySettings
from undertone.report.study import Figure, ReportItem, ResultTable, Study


def _report(run: GeneralSettings, settings: EmpathySettings) -> list[ReportItem]:
    predictions = [f"classifier/{facet}/predictions" for facet in FACETS]
    return [
        Figure("overview", ["figures/dose_response"], title="Steering for warmth"),
        ResultTable(
            "examples",
            title="Replies side by side, as the strength grows",
            layout="replies",
            quotes_text=True,
        ),
        Figure("layers", ["probes"], title="At which layers can empathy be read?"),
        Figure(
            "controls", ["controls"], title="Can the judges and the classifier measure empathy?"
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
            title="How well does the classifier match people's labels?",
        ),
        ResultTable("steering", title="Table: the effects of steering"),
        ResultTable("prompting", title="Table: steering beside a system prompt"),
        ResultTable("words", title="Table: the words that steering moves", quotes_text=True),
        ResultTable("agreement", title="Table: whether the instruments agree"),
        ResultTable("classifier_metrics", title="Table: the classifier's scores"),
        ResultTable("generation_side", title="Table: a direction from the model's own words"),
        ResultTable(
            "panel_preferences", shown=bool(run.returned_sheets), title="Table: what people prefer"
        ),
        ResultTable("counts", title="Table: what was kept, dropped or unreadable"),
        ResultTable("exports", title="How to use the vectors", layout="code"),
    ]


def _workload(run: GeneralSettings, settings: EmpathySettings) -> dict[str, str]:
    return {"corpus": "corpora/epitome"} | {name: name for name in ("items", "prompts", "pairs")}


STUDY = Study(
    package=__package__,
    settings=EmpathySettings,
    claims=CLAIMS,
    report=_report,
    workload=_workload,
    own_table="concept",
)
