"""What the workflow needs to know of the question: what does a move do to my threads?"""

from typing import Any, NamedTuple

from undertone.inputs.general_settings import GeneralSettings
from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.settings import OwnSettings
from undertone.questions.moves.plan import Plan
from undertone.report.study import Figure, OwnQuestion, ReportItem, ResultTable


class MovesSettings(NamedTuple):
    """What the question takes of a run's settings.

    Attributes:
        plan: What is asked.
        columns: The plan's columns, with any that another part of the run reads.
        reads_posts: Whether the question reads the table itself. Otherwise that other part does,
            so that it is read once, and stores `POSTS` and `GIVEN_VALUES`.
        labeller: The model that labels by the definitions.
        show_parent: Whether it also sees the post that each one answers.
        sheet_posts: About how many posts a labelling sheet has.
    """

    plan: Plan
    columns: NamedColumns
    reads_posts: bool
    labeller: str
    show_parent: bool
    sheet_posts: int


def describe_human_labels(own: OwnSettings, plan: Plan, posts: Any) -> list[str]:
    """Read any labels by people against the rows of `POSTS`, and say how they were read."""
    from undertone.questions.moves.human_labels import matched_labels  # pandas is slow to import

    if not (file := own.file("human_labels")):
        return []
    matched_labels(file, posts, plan.moves, plan.outcome)
    return file.notes


def _describe_own(run: GeneralSettings, settings: MovesSettings) -> list[str]:
    from undertone.inputs.posts.reader import read_posts

    if not (settings.reads_posts and (file := run.own.file("threads"))):
        return []
    threads = read_posts(file, settings.columns)
    threads.note_size()
    return [*file.notes, *describe_human_labels(run.own, settings.plan, threads.posts)]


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


QUESTION = OwnQuestion(
    package=__package__,
    report=_report,
    workload=lambda run, settings: {"posts": "posts"} if settings.plan.definitions else {},
    describe_own=_describe_own,
    uses_models=lambda settings: settings.columns.needs_text,
)
