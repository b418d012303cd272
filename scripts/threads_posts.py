from job import current_job

from undertone.threads.settings import Events
from undertone.threads.tables import POSTS
from undertone.threads.trees import build_trees

with current_job() as job:
    rumours = job.read("pheme").query("rumour")
    job.write("posts", POSTS, build_trees(rumours, Events(**job.params.events)))
