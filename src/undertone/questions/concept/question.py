"""What the workflow needs to know of the question: does my steering vector work?"""

from typing import NamedTuple

from undertone.errors import InputError
from undertone.inputs.general_settings import GeneralSettings
from undertone.inputs.settings import OwnSettings
from undertone.inputs.tables.sources import OwnFile
from undertone.questions.concept.metric_names import ClassifierLabel, side_score_names
from undertone.questions.concept.settings import Concept, WorkflowSearchSettings
from undertone.report.study import Figure, OwnQuestion, ReportItem, ResultTable


class ConceptSettings(NamedTuple):
    """The models to steer, their judges, the direction methods to try, and how to search."""

    models: list[str]
    judges: list[str]
    methods: list[str]
    search: WorkflowSearchSettings


def _report(run: GeneralSettings, settings: ConceptSettings) -> list[ReportItem]:
    return [
        Figure("concept_test", ["concept_comparisons"], title="What does each gain cost?"),
        _replies("concept_examples", "Test replies before and after, and with a system prompt"),
        _replies("concept_strengths", "Replies side by side, as the strength grows"),
        ResultTable("concept_side_effects", title="What else does the vector change?"),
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


def _workload(run: GeneralSettings, settings: ConceptSettings) -> dict[str, str]:
    return {name: f"concept/{name}" for name in ("texts", "prompts")}


def concept_of(own: OwnSettings) -> Concept:
    """Gather what the settings say of the concept. Its name is empty if none is given."""
    return Concept(own.name_of_concept(), own.concept_description, own.concept_suppress)


def given_files(own: OwnSettings) -> tuple[OwnFile | None, OwnFile | None, OwnFile | None]:
    """Find the files of the texts, the pairs and the prompts. Pairs alone are the texts."""
    texts, pairs = own.file("concept"), own.file("concept_pairs")
    prompts = own.file("concept_prompts")
    return (texts, pairs, prompts) if texts else (pairs, None, prompts)


def _describe_own(run: GeneralSettings, settings: ConceptSettings) -> list[str]:
    # Here, as planning a run imports this module, and pandas is slow to import.
    from undertone.inputs.texts.reader import read_prompts
    from undertone.questions.concept.metrics import load_metric
    from undertone.questions.concept.stages import choose_texts
    from undertone.steering.direction import Direction

    own, files = run.own, given_files(run.own)
    choose_texts(concept_of(own), *files, settings.search, run.seed)
    if further := own.file("concept_side_prompts"):
        read_prompts(further)
    side_scores = side_score_names(settings.search.sentiment, own.concept_side_scores)
    for score in filter(None, [own.concept_score, *side_scores.values()]):
        if not ClassifierLabel.of(score):  # no model is loaded here
            load_metric(score)
    notes = [note for file in (*files, further) if file for note in file.notes]
    if path := own.concept_vector:
        direction = Direction.load(path)
        if 0 in (layers := sorted([direction.layer, *direction.further])):
            raise InputError(
                f"{path} steers layer 0, which llama.cpp cannot, so a run could not export it. "
                "Test it with ut.tune_steering, or fit it at a later layer."
            )
        width, steered = len(direction.vector), ", ".join(map(str, layers))
        notes.append(f"{path.name}: It has width {width:,}, and steers layer {steered}.")
    return notes


QUESTION = OwnQuestion(
    package=__package__,
    report=_report,
    workload=_workload,
    describe_own=_describe_own,
    subject=lambda own: concept_of(own).title,
)
