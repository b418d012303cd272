"""Read the panel's filled sheets, and estimate which replies it preferred."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.panel.preferences import preferences
from undertone.papers.empathy.panel.returns import read_returns
from undertone.papers.empathy.panel.tables import ANSWERS, PREFERENCES

with current_job() as job:
    answers = read_returns(job.files("sheets"), job.read("key"))
    job.write("panel_answers", ANSWERS, answers)
    bootstrap = job.bootstrap("empathy_panel_returns")
    job.write("panel_preferences", PREFERENCES, preferences(answers, bootstrap))
