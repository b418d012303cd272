from job import current_job

from undertone.empathy.figures.controls import OWN_TABLE, TABLE, draw

with current_job() as job:
    job.write_figure(OWN_TABLE if job.params.own else TABLE, job.read("controls"), draw)
