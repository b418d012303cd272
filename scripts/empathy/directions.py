"""Fit each arm's direction in one model, and draw the random directions."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.directions import arm_directions
from undertone.papers.empathy.probes import by_facet
from undertone.papers.empathy.settings import ProbeSettings
from undertone.papers.empathy.tables import DIRECTIONS

with current_job() as job:
    settings = ProbeSettings(**job.params.settings)
    items, activations, surface = map(job.read, ["probe_items", "activations", "surface"])
    reading, writing = by_facet(items, activations, surface, settings), []
    if (completions := job.read_if_given("completions")) is not None:
        activations, surface = map(job.read, ["completion_activations", "completion_surface"])
        writing = by_facet(completions, activations, surface, settings)
    rng = job.rng(f"empathy_directions/{job.wildcards.model}")
    counts = job.params.random, job.params.covariance
    directions = arm_directions(reading, writing, job.params.method, *counts, rng)
    job.write("directions", DIRECTIONS, directions)
