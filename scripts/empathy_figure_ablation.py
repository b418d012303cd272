from job import current_job

from undertone.empathy.figures.ablation import TABLE, draw, tabulate

with current_job() as job:
    table = tabulate(job.read("effects"), job.read("controls"), job.read("conditions"))
    job.write_figure(TABLE, table, draw)
