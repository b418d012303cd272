from pathlib import Path

from undertone.runtime.script import current_job

from undertone.corpora.pheme import read_veracity
from undertone.corpora.rumoureval import read_rumoureval
from undertone.report.counts import tally
from undertone.report.tables import COUNTS
from undertone.threads.counts import of_corpora
from undertone.threads.posts import collect_posts, usable_posts
from undertone.threads.settings import Events
from undertone.threads.tables import POSTS

with current_job() as job:
    optional = ("veracity", "rumoureval", "rumoureval_key")
    veracity, archive, key = (next(map(Path, job.input[name]), None) for name in optional)
    collected = collect_posts(
        job.read("pheme"),
        job.read("annotations"),
        read_veracity(veracity) if veracity else None,
        read_rumoureval(archive, key) if archive else None,
    )
    posts = usable_posts(collected, Events(**job.params.events))
    job.write("posts", POSTS, posts)
    job.write("dropped", COUNTS, tally(of_corpora(collected, posts)))
