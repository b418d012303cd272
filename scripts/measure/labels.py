"""Label every text by the user's definitions."""

from undertone.workflow.script import current_job

from undertone.questions.measure.own import LABELS, labelled

with current_job() as job:
    job.write("labels", LABELS, labelled(job.read("texts"), job.settings.own, job.model()))
