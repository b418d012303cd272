"""Estimate what each of the user's moves does to their outcome, and answer for each."""

from dataclasses import replace

from undertone.workflow.script import current_job

from undertone.questions.moves.comparison import comparisons
from undertone.questions.moves.estimates import label_checks, move_effects, summary
from undertone.questions.moves.excerpts import example_thread, examples
from undertone.questions.moves.human_labels import read_human_labels
from undertone.questions.moves.plan import Plan
from undertone.questions.moves.questions import move_questions
from undertone.questions.moves.sources import SOURCES, checked_elsewhere, measurements
from undertone.questions.moves.tables import (
    LABEL_CHECKS,
    MOVE_EFFECTS,
    MOVE_EXAMPLES,
    MOVE_SUMMARY,
    MOVE_THREAD,
)
from undertone.report.answers import answers_table
from undertone.report.tables import ANSWERS

with current_job() as job:
    plan, labeller = Plan(**job.params.plan), job.params.labeller
    measured = measurements(plan, labeller, **{name: job.read_if_given(name) for name in SOURCES})
    if (key := job.read_if_given("labelling_key")) is not None:
        human = read_human_labels(job.own("human_labels"), measured, job.params.sheet_posts, key)
        measured = replace(measured, human=human)
    compared, rng = comparisons(measured), job.rng("threads_moves")
    effects, checks = move_effects(compared, rng), label_checks(measured, rng)
    elsewhere = checked_elsewhere(plan, labeller, job.read_if_given("quality"))
    questions = move_questions(compared, effects, elsewhere)
    job.write("answers", ANSWERS, answers_table("threads", questions))
    job.write("move_effects", MOVE_EFFECTS, effects)
    job.write("move_summary", MOVE_SUMMARY, summary(effects))
    job.write("move_examples", MOVE_EXAMPLES, examples(measured, rng))
    job.write("move_thread", MOVE_THREAD, example_thread(measured))
    job.write("label_checks", LABEL_CHECKS, checks)
