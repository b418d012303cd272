from pathlib import Path

from job import current_job

from undertone.report.counts import tally
from undertone.report.tables import COUNTS
from undertone.threads.labelling.tables import GIVEN
from undertone.threads.networks.header import check_fits
from undertone.threads.own import assign_splits, read_posts
from undertone.threads.scheme import OWN, TAGS
from undertone.threads.tables import POSTS, SPLITS

with current_job() as job:
    if saved := job.input.threads_model:
        check_fits(Path(saved), job.params.reads)
    posts, lost = read_posts(file := job.own("threads"))
    posts["split"] = "test" if saved else assign_splits(posts, file, job.rng())
    too_far = (posts.source_hops > job.params.window).fillna(False)
    job.write("posts", POSTS, posts)
    job.write("splits", SPLITS, posts[posts.depth == 0].assign(setting=OWN))
    job.write("given", GIVEN, posts.assign(source_hops=posts.source_hops.mask(too_far)))
    selections = {
        "posts dropped, as they cannot be traced to a root": lost,
        "posts without a time, whose delay the model reads as 0": posts.time.isna(),
        "posts that came with a label": posts[["sentiment", "source_hops", *TAGS]]
        .notna()
        .any(axis=1),
        "given sources left out, as they lie beyond threads.window": too_far,
    }
    job.write("dropped", COUNTS, tally(selections))
