"""Estimate what each of the user's moves does to their outcome, and answer for each."""

from undertone.workflow.script import current_job

from undertone.questions.moves.effects import answer_moves
from undertone.questions.moves.estimates import MOVE_EFFECTS, MOVE_SUMMARY
from undertone.questions.moves.excerpts import MOVE_EXAMPLES, MOVE_THREAD
from undertone.questions.moves.human_labels import LABEL_CHECKS
from undertone.questions.moves.measurements import Measurements
from undertone.questions.moves.plan import Plan
from undertone.report.tables import ANSWERS

with current_job() as job:
    plan = Plan(**job.params.plan)
    tables = job.read("posts"), job.read("given_values"), job.read_if_given("labels")
    measured = Measurements.from_tables(plan, *tables)
    human = job.own("human_labels") if job.input.human_labels else None
    checks = job.read_if_given("supplied_checks")
    found = answer_moves(measured, human, job.params.sheet_posts, job.params.seed, checks)
    job.write("answers", ANSWERS, found.answers)
    job.write("move_effects", MOVE_EFFECTS, found.move_effects)
    job.write("move_summary", MOVE_SUMMARY, found.move_summary)
    job.write("label_checks", LABEL_CHECKS, found.label_checks)
    job.write("move_examples", MOVE_EXAMPLES, found.move_examples)
    job.write("move_thread", MOVE_THREAD, found.move_thread)
    if job.output.get("effects"):
        job.write("effects", MOVE_EFFECTS, found.move_effects)
