from job import current_job

from undertone.stance.figures.regimes import TABLE, draw, tabulate

with current_job() as job:
    job.write_figure(TABLE, tabulate(job.read("outcomes"), job.read("fits"), job.bootstrap()), draw)
