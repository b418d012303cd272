"""Add to the user's posts those of PHEME that the labeller is fitted and checked on."""

from undertone.workflow.script import current_job

from undertone.inputs.posts.trees import POSTS
from undertone.papers.threads.labelling.examples import labelled_ids
from undertone.papers.threads.posts import corpus_posts, with_pheme_examples
from undertone.papers.threads.settings import Events

with current_job() as job:
    annotations = job.read("annotations")
    pheme, _ = corpus_posts(job.read("pheme"), annotations, Events(**job.params.events))
    posts = with_pheme_examples(job.read("posts"), pheme, labelled_ids(annotations))
    job.write("posts", POSTS, posts)
