"""Read the user's concept, choose its texts, and split its prompts."""

from undertone.workflow.script import current_job

from undertone.questions.concept.question import given_files
from undertone.questions.concept.settings import Concept, SearchSettings
from undertone.questions.concept.stages import CHOSEN, choose_texts

with current_job() as job:
    concept = Concept(**job.params.concept)
    settings = SearchSettings.model_construct(**job.params.search)
    made = choose_texts(concept, *given_files(job.settings.own), settings, job.params.seed)
    for name, rows in made.items():
        job.write(name, CHOSEN[name], rows)
