"""What a report says, and which files it shows. The page, `publish` and the command read it."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel

from undertone.report.study import Layout

CONTENTS_FILE, LEDGER_FILE, PAGE_FILE = "contents.json", "claims.parquet", "report.html"


class Answer(BaseModel):
    """A question on the report's first screen.

    Attributes:
        question: The question.
        label: yes, no, mixed or cannot tell. It is empty if the question asks for no decision.
        text: What was measured, in sentences.
        subject: The model, system or move that it is about.
    """

    question: str
    label: str = ""
    text: str
    subject: str = ""


class Finding(BaseModel):
    """A `sentence` on what was found, with its `examples`: each a text, and a note on that."""

    sentence: str
    examples: list[tuple[str, str]]


class Opening(BaseModel):
    """A study's part of the first screen.

    Attributes:
        question: What the study asks, with the terms that its answers need.
        findings: What comes before its answers. Their examples quote texts.
        answers: Its main answers.
        trust: Sentences on how far they can be trusted.
    """

    question: str
    findings: list[Finding] = []
    answers: list[Answer]
    trust: list[str]

    @property
    def has_several_subjects(self) -> bool:
        """Whether a question is asked twice, so that only its subject tells the answers apart."""
        return len({answer.question for answer in self.answers}) < len(self.answers)


class Item(BaseModel):
    """A figure or a table, as its study declares it, with its `path` in the run's folder."""

    path: Path
    title: str
    layout: Layout = "table"
    quotes_text: bool = False

    @property
    def is_figure(self) -> bool:
        """Whether it is a figure, whose table lies beside it."""
        return self.path.suffix == ".png"


class Chapter(BaseModel):
    """A study that ran.

    Attributes:
        study: Its name.
        opening: Its part of the first screen.
        items: Its figures and tables. The first figure is shown on the first screen.
        subject: What the user asks about, which then stands for the study's name.
        own_file: The user's table, if that took the corpus's place.
        has_answers: Whether it answers the user's own questions, in `<study>/answers.parquet`.
        decided: Whether each of the paper's claims holds or fails. It is empty on a user's table.
        notice: A warning that the results are no findings.
        trial: The sentence that says so of a user's data, with the next step.
        own_tables: Sentences on how the user's tables were read.
        terms: The meaning of each term that its details use.
        methods: A paragraph for a paper, which cites a work as [@key].
        minutes: Its jobs' times, added up.
        usage: Its rows of the table `USAGE`.
        models: The id, revision, dtype and device of each of its models.
        packages: The version of each main library.
        settings: Its settings, which hold no path of the machine.
    """

    study: str
    opening: Opening
    items: list[Item]
    subject: str = ""
    own_file: str | None = None
    has_answers: bool = False
    decided: dict[str, bool] = {}
    notice: str | None = None
    trial: str = ""
    own_tables: list[str] = []
    terms: dict[str, str] = {}
    methods: str = ""
    minutes: float | None = None
    usage: list[dict[str, Any]] = []
    models: dict[str, dict[str, Any]] = {}
    packages: dict[str, str | None] = {}
    settings: dict[str, Any] = {}

    @property
    def title(self) -> str:
        """What the page calls it."""
        name = self.subject or self.study
        on = f", on {self.own_file}" if self.own_file not in {None, self.subject} else ""
        return f"{name[0].upper()}{name[1:]}{on}"

    @property
    def is_paper_on_sample(self) -> bool:
        """Whether it reruns a paper on the bundled sample, and answers no question of a user's."""
        return bool(self.notice and self.decided and not self.has_answers)

    @property
    def lead(self) -> Item | None:
        """The figure of the first screen."""
        return next((item for item in self.items if item.is_figure), None)


class Contents(BaseModel):
    """A whole report: the run's `name`, and a chapter for each study that ran."""

    format_version: Literal[1] = 1
    name: str
    chapters: list[Chapter]

    @classmethod
    def read(cls, path: Path) -> Self:
        """Return the contents that are stored at `path`."""
        return cls.model_validate_json(path.read_bytes())

    def write(self, path: Path) -> None:
        """Store the contents at `path`."""
        path.write_text(f"{self.model_dump_json(indent=1)}\n", encoding="utf-8")
