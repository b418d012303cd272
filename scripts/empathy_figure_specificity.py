from job import current_job

from undertone.empathy.figures.specificity import TABLE, draw, tabulate

with current_job() as job:
    table = tabulate(job.read("effects"), job.read("controls"))
    job.write_figure(TABLE, table, draw)
