"""Read the panel's filled sheets, and estimate which replies it preferred."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.panel_returns import ANSWERS, PREFERENCES, preferences, read_returns

with current_job() as job:
    answers = read_returns(job.files("sheets"), job.read("key"))
    job.write("panel_answers", ANSWERS, answers)
    bootstrap = job.bootstrap("empathy_panel_returns")
    job.write("panel_preferences", PREFERENCES, preferences(answers, bootstrap))
