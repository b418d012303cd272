from undertone.runtime.script import current_job

from undertone.empathy.directions import arm_directions
from undertone.empathy.probe_data import as_items, by_facet
from undertone.empathy.settings import ProbeSettings
from undertone.empathy.tables import DIRECTIONS

with current_job() as job:
    settings = ProbeSettings(**job.params.settings)
    items, activations, surface = map(job.read, ["probe_items", "activations", "surface"])
    facets = by_facet(items, activations, surface, settings)
    completions = None
    if job.input.get("completions"):
        written, its_surface = map(job.read, ["completion_activations", "completion_surface"])
        (completions,) = by_facet(as_items(job.read("completions")), written, its_surface, settings)
    directions = arm_directions(
        list(facets),
        completions,
        job.params.random,
        job.rng(f"empathy_directions/{job.wildcards.model}"),
    )
    job.write("directions", DIRECTIONS, directions)
