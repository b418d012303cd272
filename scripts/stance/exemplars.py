"""Choose the labelled examples and the passages that the methods may show beside each item."""

from undertone.workflow.script import current_job

from undertone.papers.stance.items import first_items
from undertone.papers.stance.methods.exemplars import EXEMPLARS, choose_exemplars
from undertone.papers.stance.own_items import read_passages
from undertone.papers.stance.settings import RetrievalSettings

with current_job() as job:
    items = first_items(job.read("sample").dropna(subset="label"), job.params.per_corpus)
    training, file = job.read("training"), job.settings.own.file("passages")
    passages = read_passages(file, job.read("test_items")) if file else None
    encoder = job.encoder(job.params.encoder)
    settings = RetrievalSettings(**job.params.settings)
    rng = job.rng("stance_exemplars")
    exemplars = choose_exemplars(items, training, passages, encoder.embed, settings, rng)
    job.write("exemplars", EXEMPLARS, exemplars)
