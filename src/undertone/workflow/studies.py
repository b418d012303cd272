"""The papers' studies and the users' questions, and which of them a run's settings ask for."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from undertone.papers.empathy.study import STUDY as EMPATHY
from undertone.papers.stance.study import STUDY as STANCE
from undertone.papers.threads.study import STUDY as THREADS
from undertone.papers.threads.study import columns_to_read, user_plan
from undertone.questions.audit.question import QUESTION as AUDIT
from undertone.questions.audit.question import STUDY as AUDIT_ALONE
from undertone.questions.audit.question import AuditSettings
from undertone.questions.concept.question import QUESTION as CONCEPT
from undertone.questions.concept.question import ConceptSettings
from undertone.questions.measure.question import QUESTION as MEASURE
from undertone.questions.moves.question import QUESTION as MOVES
from undertone.questions.moves.question import MovesSettings
from undertone.report.study import OwnQuestion, Part, Study
from undertone.steering.methods import method_file

STUDIES: dict[str, Study[Any]] = {study.name: study for study in (EMPATHY, STANCE, THREADS)}
PAPERS = list(STUDIES)
# A question that grew from no paper is a study without claims, which runs only when it is asked.
STUDIES |= {study.name: study for study in (MEASURE, AUDIT_ALONE)}
# A question keeps its results under the name of the study that it grew from, and takes its models
# from that study's settings. Users' scripts rely on both.
QUESTIONS: dict[str, OwnQuestion[Any]] = {"empathy": CONCEPT, "stance": AUDIT, "threads": MOVES}
QUESTIONS[AUDIT.name] = AUDIT
PARTS: list[tuple[str, Part[Any]]] = [*QUESTIONS.items(), *STUDIES.items()]


class Asked(NamedTuple):
    """A question as a run asks it.

    Attributes:
        study: The name under which its results are kept.
        settings: What the question takes of the run's settings.
        needs_paper: Whether that study's own steps run too.
    """

    study: str
    settings: Any
    needs_paper: bool


def questions_asked(run: Any) -> Iterator[Asked]:
    """Find the questions that the user's files ask, among the settings of a run."""
    own = run.own
    if own.name_of_concept():
        empathy = run.empathy
        from_file = [empathy.direction_method] if method_file(empathy.direction_method) else []
        methods = list(dict.fromkeys([*run.steering_search.methods, *from_file]))
        concept = ConceptSettings(empathy.models, empathy.judges, methods, run.steering_search)
        yield Asked("empathy", concept, needs_paper=False)

    if own.measure:
        yield Asked("measure", run.measure, needs_paper=True)

    if own.audit:
        yield Asked("audit", AuditSettings(own, run.audit), needs_paper=False)
    elif own.predictions:
        rater = run.stance.rater
        audit = AuditSettings(own, run.audit, rater, run.stance.has_light_rater(rater))
        yield Asked("stance", audit, needs_paper=not own.stance)

    if own.threads:
        plan, answers = user_plan(own, run.threads), run.threads.answers
        needs_paper = bool(plan.supplied or own.threads_model)
        moves = MovesSettings(
            plan,
            columns_to_read(own, plan),
            reads_posts=not needs_paper,
            labeller=run.threads.labeller.teacher,
            show_parent=answers.show_parent,
            sheet_posts=answers.sheet_posts,
        )
        yield Asked("threads", moves, needs_paper)


def study_of(job: str) -> str:
    """Return the study that a job belongs to by its name, or the first word of any other job's."""
    first = job.partition("_")[0]
    named = (study for study, asked in QUESTIONS.items() if asked.name == first)
    return first if first in STUDIES else next(named, first)
