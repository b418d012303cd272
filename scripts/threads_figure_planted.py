from job import current_job

from undertone.threads.figures.planted import TABLE, draw

with current_job() as job:
    job.write_figure(TABLE, job.read("planted"), draw)
