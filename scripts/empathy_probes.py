import pandas as pd
from job import current_job

from undertone.empathy.probing import probe_facet
from undertone.empathy.settings import ProbeSettings
from undertone.empathy.tables import DECODING, DIRECTIONS, PROBES

with current_job() as job:
    activations, surface = job.read("activations"), job.read("surface")
    settings, bootstrap = ProbeSettings(**job.params.settings), job.bootstrap()
    results = [
        probe_facet(items, activations, surface, settings, bootstrap)
        for _, items in job.read("probe_items").groupby("facet", sort=False)
    ]
    job.write("probes", PROBES, pd.concat(result.layers for result in results))
    job.write("decoding", DECODING, pd.concat(result.decoding for result in results))
    job.write("directions", DIRECTIONS, pd.concat(result.direction for result in results))
