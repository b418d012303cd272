"""Estimate what each of the user's moves does to their outcome, and answer for each."""

from dataclasses import replace

from undertone.runtime.script import current_job

from undertone.report.answers import answers_table
from undertone.report.tables import ANSWERS
from undertone.threads.moves.comparison import comparisons
from undertone.threads.moves.estimates import label_checks, move_effects, summary
from undertone.threads.moves.excerpts import example_thread, examples
from undertone.threads.moves.human_labels import read_human_labels
from undertone.threads.moves.plan import Plan
from undertone.threads.moves.questions import move_questions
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
