from job import current_job

from undertone.stance.figures.reliability import TABLE, draw, tabulate

with current_job() as job:
    job.write_figure(TABLE, tabulate(job.read("controls"), job.read("agreement")), draw)
