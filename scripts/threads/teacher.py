from undertone.runtime.script import current_job

from undertone.models.backends import load_language_model
from undertone.threads.labelling.tables import TEACHER
from undertone.threads.labelling.teacher import teach

with current_job() as job:
    model = job.language_model(load_language_model)
    job.write(
        "teacher",
        TEACHER,
        teach(model, job.read("posts"), job.params.posts, job.rng("threads_teacher")),
    )
