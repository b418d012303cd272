"""Gather the labelled examples that the labellers are fitted, calibrated and checked on."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.examples import EXAMPLES, collect_examples

with current_job() as job:
    posts, tweeteval, annotations = map(job.read, ["posts", "tweeteval", "annotations"])
    examples = collect_examples(posts, tweeteval, annotations, job.read_if_given("user_labels"))
    job.write("examples", EXAMPLES, examples)
