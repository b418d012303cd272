from pathlib import Path

from job import current_job

from undertone.report.page import load_exhibit, render_page
from undertone.storage import read_metadata

with current_job() as job:
    settings = job.params.settings
    exhibits = {
        study: [load_exhibit(Path(path)) for path in job.input[study]]
        for study in settings["studies"]
    }
    packages = read_metadata(job.input.claims).packages
    usage = load_exhibit(Path(job.input.usage))
    page = render_page(job.read("claims"), exhibits, usage, job.provenance(), packages, settings)
    Path(job.output.page).write_text(page, encoding="utf-8")
