"""Fit each arm's direction in one model, and draw the random directions."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.directions import DIRECTIONS, arm_directions
from undertone.papers.empathy.probes import by_facet
from undertone.papers.empathy.settings import ProbeSettings

with current_job() as job:
    settings = ProbeSettings(**job.params.settings)
    items, activations, surface = map(job.read, ["probe_items", "activations", "surface"])
    reading = by_facet(items, activations, surface, settings)
    activations, surface = map(job.read, ["completion_activations", "completion_surface"])
    writing = by_facet(job.read("completions"), activations, surface, settings)
    rng = job.rng(f"empathy_directions/{job.wildcards.model}")
    counts = job.params.random, job.params.covariance
    directions = arm_directions(reading, writing, job.params.method, *counts, rng)
    job.write("directions", DIRECTIONS, directions)
