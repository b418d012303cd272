"""Estimate how far each arm rewrites the replies, beside its random directions."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.analysis.text_change import TEXT_CHANGE, text_change

with current_job() as job:
    table = text_change(
        job.read("generations"), job.read("distances"), job.bootstrap("empathy_text_change")
    )
    job.write("text_change", TEXT_CHANGE, table)
