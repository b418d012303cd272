"""Generate one model's replies for one round of the search, or for the test."""

from undertone.workflow.script import current_job

from undertone.questions.concept.inputs import Concept
from undertone.questions.concept.rounds import Rounds
from undertone.questions.concept.settings import SearchSettings, Stage
from undertone.questions.concept.tables import CHOICES, REPLIES

with current_job() as job:
    rounds = Rounds(
        job.decoder(),
        Concept(job.params.name, job.params.description),
        job.read("texts"),
        job.read("prompts"),
        job.read("directions"),
        SearchSettings(**job.params.search),
    )
    stage, before = Stage(job.wildcards.stage), job.read_if_given("before")
    replies, choices = rounds.run(stage, before, job.rng(f"concept/{stage}/replies"))
    job.write("replies", REPLIES, replies)
    job.write("choices", CHOICES, choices)
