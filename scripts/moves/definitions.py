"""Label every post by the user's own definitions."""

from undertone.workflow.script import current_job

from undertone.questions.moves.measurements import MODEL_LABELS, defined_labels

with current_job() as job:
    model, posts = job.model(), job.read("posts")
    labels = defined_labels(posts, job.params.definitions, model, job.params.show_parent)
    job.write("defined_labels", MODEL_LABELS, labels)
