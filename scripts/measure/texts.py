"""Read the ids and the texts of the user's table."""

from undertone.workflow.script import current_job

from undertone.questions.measure.own import TEXTS, read_texts

with current_job() as job:
    job.write("texts", TEXTS, read_texts(job.own("measure"), job.settings.own))
