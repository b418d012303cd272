import pandas as pd
from job import current_job

from undertone.empathy.directions import at_residual_peak
from undertone.empathy.probe_data import by_facet
from undertone.empathy.settings import ProbeSettings
from undertone.empathy.tables import DIRECTIONS

with current_job() as job:
    items, activations, surface = map(job.read, ["probe_items", "activations", "surface"])
    facets = by_facet(items, activations, surface, ProbeSettings(**job.params.settings))
    job.write("directions", DIRECTIONS, pd.DataFrame(map(at_residual_peak, facets)))
