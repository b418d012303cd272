"""Score every reply and control pair with the trained classifiers."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.papers.empathy.classifier import as_instrument, load_network
from undertone.papers.empathy.design import FACETS
from undertone.papers.empathy.instruments import PAIR_SCORES, SCORES, replies_to_score, score
from undertone.papers.empathy.settings import CLASSIFIER

with current_job() as job:
    encoder = job.token_encoder(job.params.encoder)
    networks = {facet: load_network(encoder, Path(job.input[facet])) for facet in FACETS}
    classifier = as_instrument(networks)
    replies = replies_to_score(job.read("generations"), job.read("prompts"))
    job.write("scores", SCORES, score(classifier, CLASSIFIER, replies))
    job.write("pair_scores", PAIR_SCORES, score(classifier, CLASSIFIER, job.read("pairs")))
