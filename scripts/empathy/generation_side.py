from undertone.runtime.script import current_job

from undertone.empathy.analysis.generation_side import compare_sides
from undertone.empathy.analysis.tables import GENERATION_SIDE
from undertone.empathy.probe_data import as_items, by_facet
from undertone.empathy.settings import ProbeSettings

with current_job() as job:
    settings = ProbeSettings(**job.params.settings)
    items, activations, surface = map(job.read, ["probe_items", "activations", "surface"])
    facets = by_facet(items, activations, surface, settings)
    written, its_surface = map(job.read, ["completion_activations", "completion_surface"])
    (writing,) = by_facet(as_items(job.read("completions")), written, its_surface, settings)
    reading = next(data for data in facets if data.facet == writing.facet)
    sides = compare_sides(
        reading,
        writing,
        job.params.shuffles,
        job.bootstrap(f"empathy_generation_side/{job.wildcards.model}"),
    )
    job.write("generation_side", GENERATION_SIDE, sides)
