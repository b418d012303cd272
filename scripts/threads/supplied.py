"""Hand the study's labels, and how they were checked, to the question about the user's moves."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.supplied import supplied_checks, supplied_labels
from undertone.questions.moves.answers import SUPPLIED_CHECKS
from undertone.questions.moves.measurements import MODEL_LABELS

with current_job() as job:
    names, user_labels = job.params.names, job.read("user_labels")
    labels, quality = (job.read_where(name, "labeller") for name in ("labels", "label_quality"))
    job.write("supplied_labels", MODEL_LABELS, supplied_labels(names, labels, user_labels))
    job.write("supplied_checks", SUPPLIED_CHECKS, supplied_checks(names, quality))
