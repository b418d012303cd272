"""Choose the labelled examples and the passages that the methods may show beside each item."""

from undertone.workflow.script import current_job

from undertone.papers.stance.items import first_items
from undertone.papers.stance.methods.exemplars import choose_exemplars
from undertone.papers.stance.settings import RetrievalSettings
from undertone.papers.stance.tables import EXEMPLARS

with current_job() as job:
    items = first_items(job.read("sample").dropna(subset="label"), job.params.per_corpus)
    training, passages = job.read("training"), job.read_if_given("passages")
    encoder = job.encoder(job.params.encoder)
    settings = RetrievalSettings(**job.params.settings)
    rng = job.rng("stance_exemplars")
    exemplars = choose_exemplars(items, training, passages, encoder.embed, settings, rng)
    job.write("exemplars", EXEMPLARS, exemplars)
