from job import current_job

from undertone.empathy.figures.classifier import TABLE, draw, tabulate

with current_job() as job:
    table = tabulate(job.read("predictions"), job.read("classifier_metrics"))
    job.write_figure(TABLE, table, draw)
