"""Read the user's posts and any labels that came with them, and split their threads."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.inputs.posts.reader import prepare_threads
from undertone.papers.threads.labelling.tables import USER_LABELS
from undertone.papers.threads.networks.compatibility import check_compatible
from undertone.papers.threads.tables import POSTS, SPLITS
from undertone.questions.moves.plan import NamedColumns
from undertone.questions.moves.tables import GIVEN_VALUES
from undertone.report.tables import COUNTS

with current_job() as job:
    if saved := Path(job.input.threads_model) if job.input.threads_model else None:
        check_compatible(saved, job.params.text_input, job.params.window)
    rng, trains = job.rng("threads_own_posts"), job.params.trains
    columns = NamedColumns(*job.params.columns)
    threads = prepare_threads(
        job.own("threads"), job.params.window, rng, columns, for_training=trains, saved=saved
    )
    job.write("given_values", GIVEN_VALUES, threads.given_values)
    job.write("posts", POSTS, threads.posts)
    job.write("splits", SPLITS, threads.splits)
    job.write("user_labels", USER_LABELS, threads.user_labels)
    job.write("dropped", COUNTS, threads.dropped)
