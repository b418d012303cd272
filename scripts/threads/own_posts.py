from pathlib import Path

from undertone.runtime.script import current_job

from undertone.report.counts import tally
from undertone.report.tables import COUNTS
from undertone.threads.counts import of_own_posts
from undertone.threads.labelling.tables import GIVEN
from undertone.threads.networks.saved import check_fits
from undertone.threads.own import assign_splits, read_posts
from undertone.threads.scheme import OWN
from undertone.threads.tables import POSTS, SPLITS

with current_job() as job:
    if saved := job.input.threads_model:
        check_fits(Path(saved), job.params.reads, job.params.window)
    posts, lost = read_posts(file := job.own("threads"))
    posts["split"] = "test" if saved else assign_splits(posts, file, job.rng("threads_own_posts"))
    too_far = (posts.source_hops > job.params.window).fillna(False)
    job.write("posts", POSTS, posts)
    job.write("splits", SPLITS, posts[posts.depth == 0].assign(setting=OWN))
    job.write("given", GIVEN, posts.assign(source_hops=posts.source_hops.mask(too_far)))
    job.write("dropped", COUNTS, tally(of_own_posts(posts, lost, too_far)))
