"""Have a language model label training posts, for the tags that no public corpus labels."""

from undertone.workflow.script import current_job

from undertone.papers.threads.labelling.llm import TEACHER, TEACHER_STREAM, teacher_examples

with current_job() as job:
    model = job.model()
    examples = teacher_examples(model, job.read("posts"), job.params.posts, job.rng(TEACHER_STREAM))
    job.write("teacher", TEACHER, examples)
