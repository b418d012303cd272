"""Label every post by the user's own definitions."""

from undertone.workflow.script import current_job

from undertone.questions.moves.sources import label_definitions
from undertone.questions.moves.tables import DEFINED

with current_job() as job:
    model, posts = job.model(), job.read("posts")
    labels = label_definitions(model, posts, job.params.definitions, job.params.show_parent)
    job.write("defined_labels", DEFINED, labels)
