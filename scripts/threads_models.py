from job import current_job

from undertone.threads.figures.models import TABLE, draw, tabulate

with current_job() as job:
    job.write_figure(TABLE, tabulate(job.read("metrics")), draw)
