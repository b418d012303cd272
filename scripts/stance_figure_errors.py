from job import current_job

from undertone.stance.figures.errors import TABLE, draw, tabulate

with current_job() as job:
    job.write_figure(TABLE, tabulate(job.read("errors")), draw)
