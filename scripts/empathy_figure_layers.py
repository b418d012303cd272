from job import current_job

from undertone.empathy.figures.layers import TABLE, draw

with current_job() as job:
    job.write_figure(TABLE, job.read("probes"), draw)
