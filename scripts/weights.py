from job import current_job

from undertone.models.hub import download

with current_job() as job:
    download(job.settings.model(job.wildcards.model))
