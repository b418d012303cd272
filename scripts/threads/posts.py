"""Build reply trees from PHEME, and from RumourEval if it is present."""

from pathlib import Path

from undertone.runtime.script import current_job

from undertone.report.tables import COUNTS
from undertone.threads.posts import corpus_posts
from undertone.threads.settings import Events
from undertone.threads.tables import POSTS

with current_job() as job:
    optional = ("veracity", "rumoureval", "rumoureval_key")
    files = {name: Path(path) for name in optional for path in job.input[name]}
    events = Events(**job.params.events)
    posts, dropped = corpus_posts(job.read("pheme"), job.read("annotations"), events, **files)
    job.write("posts", POSTS, posts)
    job.write("dropped", COUNTS, dropped)
