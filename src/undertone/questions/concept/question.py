"""What the workflow needs to know of the question: does my steering vector work?"""

from typing import NamedTuple

from undertone.inputs.general_settings import GeneralSettings
from undertone.inputs.settings import OwnSettings
from undertone.questions.concept.settings import WorkflowSearchSettings
from undertone.report.study import Figure, Question, ReportItem, ResultTable


class ConceptSettings(NamedTuple):
    """The models to steer, their judges, the direction methods to try, and how to search."""

    models: list[str]
    judges: list[str]
    methods: list[str]
    search: WorkflowSearchSettings


def _report(run: GeneralSettings, settings: ConceptSettings) -> list[ReportItem]:
    return [
        Figure("concept_test", ["concept_comparisons"], title="The vector beside its baselines"),
        _replies("concept_strengths", "Replies side by side, as the strength grows"),
        _replies("concept_examples", "Test replies, with the vector and with a system prompt"),
        ResultTable("exports", title="How to use the vector", layout="code"),
        Figure(
            "concept_trade_off",
            ["concept_search"],
            arguments={"max_loss": settings.search.max_loss},
            title="How far can the strength go before replies suffer?",
        ),
        Figure("concept_search", ["concept_search"], title="Which method and layer work best?"),
        Figure("concept_controls", ["concept_controls"], title="Can the scores be trusted?"),
    ]


def _replies(name: str, title: str) -> ResultTable:
    return ResultTable(name, title=title, layout="replies", quotes_text=True)


QUESTION = Question(package=__package__, report=_report, subject=OwnSettings.name_of_concept)
