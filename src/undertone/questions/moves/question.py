"""What the workflow needs to know of the question: what does a move do to my threads?"""

from typing import NamedTuple

from undertone.inputs.general_settings import GeneralSettings
from undertone.questions.moves.plan import Plan
from undertone.report.study import Figure, Question, ReportItem, ResultTable


class MovesSettings(NamedTuple):
    """What is asked, the model that labels definitions and what it sees, and the sheet's size."""

    plan: Plan
    labeller: str
    show_parent: bool
    sheet_posts: int


def _report(run: GeneralSettings, settings: MovesSettings) -> list[ReportItem]:
    return [
        Figure("moves", ["move_effects"], title="Each move's effect, beside its controls"),
        ResultTable(
            "move_thread",
            title="One of your threads, with its moves",
            layout="conversation",
            quotes_text=True,
        ),
        ResultTable("move_examples", title="Posts that make each move", quotes_text=True),
        ResultTable(
            "move_summary", title="Table: how common each move is, and how robust its effect"
        ),
        ResultTable(
            "label_checks",
            shown=bool(run.own.human_labels),
            title="Table: the model's labels beside people's",
        ),
    ]


QUESTION = Question(
    package=__package__,
    report=_report,
    uses_models=lambda settings: settings.plan.columns.needs_text,
)
