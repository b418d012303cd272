"""Gather the labelled examples that the labellers are fitted, calibrated and checked on."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.examples import EXAMPLES, collect_examples, draw_tweets

with current_job() as job:
    posts, tweeteval, annotations = map(job.read, ["posts", "tweeteval", "annotations"])
    tweets = draw_tweets(tweeteval, job.params.tweets, job.rng("threads_tweets"))
    examples = collect_examples(posts, tweets, annotations, job.read_if_given("user_labels"))
    job.write("examples", EXAMPLES, examples)
