"""Estimate what each of the user's moves does to their outcome, and answer for each."""

from undertone.runtime.script import current_job

from undertone.report.answers import answers_table
from undertone.report.tables import ANSWERS
from undertone.threads.moves.estimates import label_checks, move_effects, summary
from undertone.threads.moves.excerpts import example_thread, examples
from undertone.threads.moves.plan import Plan
from undertone.threads.moves.questions import move_questions
from undertone.threads.moves.sheet import read_sheet
from undertone.threads.moves.sources import SOURCES, checked_elsewhere, measurements
from undertone.threads.moves.tables import (
    LABEL_CHECKS,
    MOVE_EFFECTS,
    MOVE_EXAMPLES,
    MOVE_SUMMARY,
    MOVE_THREAD,
)

with current_job() as job:
    plan, labeller = Plan(**job.params.plan), job.params.labeller
    measured = measurements(plan, labeller, **{name: job.read_if_given(name) for name in SOURCES})
    key, rng = job.read_if_given("labelling_key"), job.rng("threads_moves")
    human = None if key is None else read_sheet(job.own("human_labels"), measured, key)
    effects = move_effects(measured, human, rng)
    checks = label_checks(measured, human, rng)
    elsewhere = checked_elsewhere(plan, labeller, job.read_if_given("quality"))
    questions = move_questions(measured, effects, checks, elsewhere)
    job.write("answers", ANSWERS, answers_table("threads", questions))
    job.write("move_effects", MOVE_EFFECTS, effects)
    job.write("move_summary", MOVE_SUMMARY, summary(effects))
    job.write("move_examples", MOVE_EXAMPLES, examples(measured, rng))
    job.write("move_thread", MOVE_THREAD, example_thread(measured))
    job.write("label_checks", LABEL_CHECKS, checks)
