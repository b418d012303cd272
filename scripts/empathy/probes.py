"""Probe each facet at every layer of one model, with a shuffled-label null."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.papers.empathy.probes import DECODING, PROBES, by_facet, probe_facet
from undertone.papers.empathy.settings import ProbeSettings

with current_job() as job:
    items, activations, surface = map(job.read, ["probe_items", "activations", "surface"])
    facets = by_facet(items, activations, surface, ProbeSettings(**job.params.settings))
    stream = f"empathy_probes/{job.wildcards.model}"
    results = [probe_facet(data, job.params.shuffles, job.bootstrap(stream)) for data in facets]
    job.write("probes", PROBES, pd.concat(layers for layers, _ in results))
    job.write("decoding", DECODING, pd.concat(decoding for _, decoding in results))
