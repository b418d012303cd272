from undertone.runtime.script import current_job

from undertone.models.backends import load_language_model
from undertone.threads.labelling.llm import annotate
from undertone.threads.labelling.tables import CONFIDENCES, READINGS

with current_job() as job:
    model = job.language_model(load_language_model)
    posts, examples = job.read("posts"), job.read("examples")
    confidences, readings = annotate(
        model, posts, examples, job.params.window, job.rng("threads_annotator")
    )
    job.write("llm_sentiment", CONFIDENCES, confidences)
    job.write("llm_readings", READINGS, readings)
