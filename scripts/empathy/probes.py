from undertone.runtime.script import current_job

import pandas as pd

from undertone.empathy.probe_data import by_facet
from undertone.empathy.probing import probe
from undertone.empathy.settings import ProbeSettings
from undertone.empathy.tables import DECODING, PROBES

with current_job() as job:
    items, activations, surface = map(job.read, ["probe_items", "activations", "surface"])
    facets = by_facet(items, activations, surface, ProbeSettings(**job.params.settings))
    results = [
        probe(data, job.params.shuffles, job.bootstrap(f"empathy_probes/{job.wildcards.model}"))
        for data in facets
    ]
    job.write("probes", PROBES, pd.concat(result.layers for result in results))
    job.write("decoding", DECODING, pd.concat(result.decoding for result in results))
