"""Choose the labels that the tree models learn and are scored against."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.layer import TARGETS, choose_targets

with current_job() as job:
    posts, labels = job.read("posts"), job.read_where("labels", "labeller")
    targets = choose_targets(posts, labels, job.params.window, from_layer=job.params.from_layer)
    job.write("targets", TARGETS, targets)
