from pathlib import Path

from job import current_job

from undertone.models.hub import download

with current_job() as job:
    folder = download(job.settings.model(job.wildcards.model))
    Path(job.output.folder).write_text(str(folder), encoding="utf-8")
