from job import current_job

from undertone.stance.figures.corpora import TABLE, draw

with current_job() as job:
    job.write_figure(TABLE, job.read("abstention"), draw)
