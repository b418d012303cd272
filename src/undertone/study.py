"""What a study declares about itself. Planning a run reads this, so it imports no heavy library."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Generic, Literal, TypeVar

from undertone.general_settings import GeneralSettings
from undertone.models.catalogue import Role
from undertone.own.settings import OwnSettings
from undertone.report.claim import Claim
from undertone.section import Section

Layout = Literal["table", "replies", "conversation", "code"]


class StudySettings(Section):
    """The base of a study's settings, which users give under the study's name."""

    def roles(self) -> list[Role]:
        """List the settings that name models, so that the names are checked before a run.

        Returns:
            A role for each such setting.
        """
        return []


@dataclass(frozen=True)
class Figure:
    """A figure, which the module `undertone.<study>.figures.<name>` draws.

    That module has `draw(table)`, and the declaration `TABLE`, whose description is the caption.
    Unless the figure draws its one input as it is, it also has `tabulate`, which makes the table.

    Attributes:
        name: The module's name.
        inputs: The tables that `tabulate` takes, in order, each as its path in the study's folder
            without `.parquet`. A list of paths arrives as one table, and "figures/<name>" is
            the table of another of the study's figures.
        arguments: Further keyword arguments of `tabulate`.
        bootstrap: Whether `tabulate` also takes a `bootstrap`.
        where: In each input that has one of these columns, only rows with this value are read.
        declaration: The name of the table's declaration, where a figure has several captions.
        shown: Whether this run's report has the figure. It can be made as a target either way.
        made: Whether the run makes it even if it is not shown.
        title: Its heading in the report, which states its point. The default is its name.
    """

    name: str
    inputs: Sequence[str | list[str]]
    _: KW_ONLY
    arguments: Mapping[str, Any] = field(default_factory=dict)
    bootstrap: bool = False
    where: Mapping[str, Any] = field(default_factory=dict)
    declaration: str = "TABLE"
    shown: bool = True
    made: bool = False
    title: str | None = None


@dataclass(frozen=True)
class ResultTable:
    """A table that the report shows under its description.

    Attributes:
        name: Its name in the study's folder, without `.parquet`.
        shown: Whether this run's report has it.
        made: Whether the run makes it even if it is not shown.
        title: Its heading in the report. The default is its name.
        layout: How the report shows its rows. Replies are those of `REPLIES_SHOWN`, and a
            conversation has the columns of `CONVERSATION`.
        quotes_text: Whether it holds words from a corpus or a reply, and so is never published.
    """

    name: str
    _: KW_ONLY
    shown: bool = True
    made: bool = False
    title: str | None = None
    layout: Layout = "table"
    quotes_text: bool = False


ReportItem = Figure | ResultTable
S = TypeVar("S", bound=StudySettings)


@dataclass(frozen=True)
class Study(Generic[S]):
    """A study, as the settings, the ledger, the estimate and the report find it.

    Its rules start in `rules/<name>/main.smk`, and must make `<name>/evidence.parquet`. The module
    `undertone.<name>.findings` says in words what its report items show.

    Attributes:
        name: One word, which names its package, its settings, its target and its results' folder.
        settings: The class of its settings.
        claims: Its rows of the ledger.
        report: Lists its figures and tables, in the report's order. The first figure that is shown
            stands on the first screen.
        workload: Names the tables that `undertone.<name>.workload.dry_run` takes to count the
            study's model calls, each with its path as a figure's inputs have it, or as
            "corpora/<name>". None if it makes no call.
        write_up: The module whose functions `opening`, `terms` and `methods` make the study's part
            of the first screen, its glossary and its methods paragraph, from the run's `Facts`.
            Without one, the first screen gives its headline findings and its claims.
        own_table: The key under `own` whose table takes the place of the study's corpus.
        own_subject: Names what the user asks about in place of the paper's subject, such as their
            concept, or gives "". With a subject the study is on their data even without a table,
            and the report bears that name.
        has_answers: Says whether a run answers the user's own questions, so that its rules make
            `<name>/answers.parquet`.
        own_triggers: Other keys under `own` that choose the study, unless `studies` is set.
        own_additions: The keys under `own` whose files the ledger lists as substitutions.
        uses_models: Says whether any model reads the user's data, so that the preset matters.
        describe_own: Reads and checks the user's tables for this study as a run would, and raises
            the run's `InputError`. It returns sentences on each table's rows and columns, and on
            what is assumed or dropped. Each starts with the file's name, without its folder.
    """

    name: str
    settings: type[S]
    claims: Sequence[Claim]
    report: Callable[[GeneralSettings, S], Sequence[ReportItem]]
    workload: Callable[[GeneralSettings, S], Mapping[str, str]] | None = None
    own_table: str | None = None
    own_subject: Callable[[OwnSettings], str] = lambda own: ""
    has_answers: Callable[[OwnSettings], bool] = lambda own: False
    own_triggers: Sequence[str] = ()
    own_additions: Sequence[str] = ()
    uses_models: Callable[[OwnSettings], bool] = lambda own: True
    describe_own: Callable[[GeneralSettings, S], list[str]] | None = None
    write_up: str | None = None

    def __post_init__(self) -> None:
        # A rule's and a figure's name is the study's, an underscore and the step's.
        if not self.name.isalnum():
            raise ValueError(f"a study's name is letters and digits, and '{self.name}' is not")
