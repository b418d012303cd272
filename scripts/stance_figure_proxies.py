from job import current_job

from undertone.stance.figures.proxies import TABLE, draw

with current_job() as job:
    job.write_figure(TABLE, job.read("proxies"), draw)
