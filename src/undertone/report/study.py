"""What a paper or a question declares about itself. Planning reads this, so it stays light."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from importlib.util import find_spec
from typing import Any, Generic, Literal, TypeVar

from undertone.inputs.general_settings import GeneralSettings
from undertone.inputs.settings import OwnSettings
from undertone.models.catalogue import Role
from undertone.section import Section


@dataclass(frozen=True)
class Claim:
    """A proposition from a paper.

    Attributes:
        claim_id: A short name that no other study uses, such as "S3".
        claim: The proposition, as a sentence.
        statistic: What is measured to test it.
        paper_finding: What the paper found.
        lacks: What a run that has no value for it would need.
    """

    claim_id: str
    claim: str
    statistic: str
    paper_finding: str
    lacks: str | None = None


Layout = Literal["table", "replies", "conversation", "findings", "code"]


class StudySettings(Section):
    """The base of a study's settings, which users give under the study's name."""

    def roles(self) -> list[Role]:
        """List the settings that name models, so that the names are checked before a run."""
        return []


@dataclass(frozen=True)
class Figure:
    """A figure, which the module `figures/<name>.py` of its paper or question draws.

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
        layout: How the report shows its rows. Replies are those of `REPLIES_SHOWN`, a conversation
            has the columns of `CONVERSATION`, and findings those that `with_examples` takes.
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
S = TypeVar("S")
P = TypeVar("P", bound=StudySettings)


@dataclass(frozen=True, kw_only=True)
class Part(Generic[S]):
    """What a paper or a question adds to a run. Its rules start in `rules/<name>/main.smk`.

    Each function takes the run's general settings and the part's own. Beside the declaration, the
    package may have these modules:

    - `findings`, whose `SUMMARIES` and `HEADLINES` say in words what the report's items show.
    - `write_up`, whose functions `opening`, `terms` and `methods` make the report's first screen,
      its glossary and its methods paragraph from the run's `Facts`.
    - `workload`, whose `dry_run` counts the model calls for the estimate.

    Attributes:
        package: The package that declares it, which is `__package__`.
        report: Lists its figures and tables, in the report's order. The first figure that is shown
            stands on the first screen.
        workload: Names the tables that `dry_run` takes, each with its path as a figure's inputs
            have it, or as "corpora/<name>". None if no model is called.
        describe_own: Reads and checks the user's tables as a run would, and raises the run's
            `InputError`. It returns sentences on each table's rows and columns, and on what is
            assumed or dropped. Each starts with the file's name, without its folder.
    """

    package: str
    report: Callable[[GeneralSettings, S], Sequence[ReportItem]]
    workload: Callable[[GeneralSettings, S], Mapping[str, str]] | None = None
    describe_own: Callable[[GeneralSettings, S], list[str]] | None = None

    def __post_init__(self) -> None:
        # A rule's name is the part's, an underscore and the step's.
        if not self.name.isalnum():
            raise ValueError(f"a package's name is letters and digits, and '{self.name}' is not")

    @property
    def name(self) -> str:
        """The one word that names its package, its rules and its scripts."""
        return self.package.rpartition(".")[2]

    @property
    def declaration(self) -> str:
        """The module that declares it."""
        return self.report.__module__

    def module(self, name: str) -> str | None:
        """Return the full name of one of the package's modules, or None if it has no such one."""
        return spec.name if (spec := find_spec(f"{self.package}.{name}")) else None


@dataclass(frozen=True, kw_only=True)
class Study(Part[P]):
    """A paper's study. Its rules must make `<name>/evidence.parquet`.

    Its name is also that of its settings, its target and its results' folder.

    Attributes:
        settings: The class of its settings.
        claims: Its rows of the ledger.
        own_table: The key under `own` whose table takes the place of the study's corpus.
        own_additions: The keys under `own` whose files the ledger lists as substitutions.
    """

    settings: type[P]
    claims: Sequence[Claim]
    own_table: str | None = None
    own_additions: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class OwnQuestion(Part[S]):
    """A user's own question. Its rules must make `answers.parquet` in its folder of the results.

    Attributes:
        subject: Names what the user asks about, such as their concept, where the report should
            bear that name.
        uses_models: Says whether any model reads the user's data, so that the preset matters.
    """

    subject: Callable[[OwnSettings], str] = lambda own: ""
    uses_models: Callable[[S], bool] = lambda settings: True
