from undertone.runtime.script import current_job

import pandas as pd

from undertone.threads.labelling.reference import reference_labels
from undertone.threads.own import with_teaching_posts
from undertone.threads.posts import collect_posts, usable_posts
from undertone.threads.settings import Events
from undertone.threads.tables import POSTS

with current_job() as job:
    annotations = job.read("annotations")
    collected = collect_posts(job.read("pheme"), annotations, None, None)
    pheme = usable_posts(collected, Events(**job.params.events))
    labelled = pd.concat([annotations.post_id, reference_labels().post_id])
    job.write("posts", POSTS, with_teaching_posts(job.read("posts"), pheme, labelled))
