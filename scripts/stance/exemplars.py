"""Choose the labelled examples and the passages that the methods may show beside each item."""

from undertone.workflow.script import current_job

from undertone.papers.stance.analysis.regimes import items_for_methods
from undertone.papers.stance.methods.exemplars import EXEMPLARS, choose_exemplars
from undertone.papers.stance.own_items import read_passages
from undertone.papers.stance.settings import RetrievalSettings

with current_job() as job:
    sizes = job.params.per_corpus, job.params.hard_per_corpus
    items = items_for_methods(job.read("sample"), job.read("regimes"), *sizes)
    training, file = job.read("training"), job.settings.own.file("passages")
    passages = read_passages(file, job.read("test_items")) if file else None
    encoder = job.encoder(job.params.encoder)
    settings = RetrievalSettings(**job.params.settings)
    rng = job.rng("stance_exemplars")
    exemplars = choose_exemplars(items, training, passages, encoder.embed, settings, rng)
    job.write("exemplars", EXEMPLARS, exemplars)
