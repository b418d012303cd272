"""Export each facet's direction in each model, at the strength that was used for evaluation."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.papers.empathy.directions import export_facets
from undertone.steering.export import EXPORTS

with current_job() as job:
    tables = job.read("directions"), job.read("probes"), job.read("effects")
    lines = export_facets(*tables, job.provenance().models, Path(job.output.folder))
    job.write("exports", EXPORTS, lines)
