"""Build reply trees from PHEME, and from RumourEval if it is present."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.inputs.posts.trees import POSTS
from undertone.papers.threads.posts import corpus_posts
from undertone.papers.threads.settings import Events
from undertone.report.tables import COUNTS

with current_job() as job:
    optional = ("veracity", "rumoureval", "rumoureval_key")
    files = {name: Path(path) for name in optional for path in job.input[name]}
    events = Events(**job.params.events)
    posts, dropped = corpus_posts(job.read("pheme"), job.read("annotations"), events, **files)
    job.write("posts", POSTS, posts)
    job.write("dropped", COUNTS, dropped)
