"""Label every post by the user's own definitions."""

from undertone.workflow.script import current_job

from undertone.questions.moves.measurements import DEFINED_LABELS, defined_labels

with current_job() as job:
    model, posts = job.model(), job.read("posts")
    asked = job.params.definitions, model, job.params.show_parent
    labels = defined_labels(posts, *asked, job.settings.student())
    job.write("defined_labels", DEFINED_LABELS, labels)
