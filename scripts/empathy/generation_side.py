"""Probe one model's completions, and compare that direction with the reading side's."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.generation_side import SIDES, compare_sides
from undertone.papers.empathy.probes import by_facet
from undertone.papers.empathy.settings import ProbeSettings

with current_job() as job:
    settings = ProbeSettings(**job.params.settings)
    items, activations, surface = map(job.read, ["probe_items", "activations", "surface"])
    reading = by_facet(items, activations, surface, settings)
    activations, surface = map(job.read, ["completion_activations", "completion_surface"])
    (writing,) = by_facet(job.read("completions"), activations, surface, settings)
    bootstrap = job.bootstrap(f"empathy_generation_side/{job.wildcards.model}")
    sides = compare_sides(reading, writing, job.params.shuffles, bootstrap)
    job.write("generation_side", SIDES, sides)
