"""Label every text by the user's definitions."""

from undertone.workflow.script import current_job

from undertone.questions.measure.own import LABELS, labelled

with current_job() as job:
    labels = labelled(job.read("texts"), job.settings.own, job.model(), job.settings.student())
    job.write("labels", LABELS, labels)
