from job import current_job

from undertone.threads.figures.effects import TABLE, draw, tabulate

with current_job() as job:
    table = tabulate(job.read("effects"), job.read_where("label_quality", "labeller"))
    job.write_figure(TABLE, table, draw)
