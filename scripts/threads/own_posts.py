"""Read the user's posts and any labels that came with them, and split their threads."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.posts.trees import POSTS
from undertone.papers.threads.labelling.labels import USER_LABELS
from undertone.papers.threads.saved_model import check_compatible
from undertone.papers.threads.splits import SPLITS
from undertone.papers.threads.user_posts import read_user_posts
from undertone.questions.moves.measurements import GIVEN_VALUES, given_values
from undertone.report.tables import COUNTS

with current_job() as job:
    if saved := Path(job.input.threads_model) if job.input.threads_model else None:
        check_compatible(saved, job.params.text_input, job.params.window)
    columns, rng = NamedColumns(*job.params.columns), job.rng("threads_own_posts")
    read = read_user_posts(job.own("threads"), columns, job.params.window, rng, saved)
    job.write("posts", POSTS, read.threads.posts)
    job.write("given_values", GIVEN_VALUES, given_values(read.threads))
    job.write("splits", SPLITS, read.splits)
    job.write("user_labels", USER_LABELS, read.user_labels)
    job.write("dropped", COUNTS, read.dropped)
