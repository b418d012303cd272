"""Read the user's posts, with the columns that they have named."""

from undertone.workflow.script import current_job

from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.posts.reader import read_posts
from undertone.inputs.posts.trees import POSTS
from undertone.questions.moves.measurements import GIVEN_VALUES, given_values

with current_job() as job:
    threads = read_posts(job.own("threads"), NamedColumns(*job.params.columns))
    job.write("posts", POSTS, threads.posts)
    job.write("given_values", GIVEN_VALUES, given_values(threads))
