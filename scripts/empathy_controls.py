from job import current_job

from undertone.empathy.figures.controls import TABLE, draw

with current_job() as job:
    job.write_figure(TABLE, job.read("controls"), draw)
