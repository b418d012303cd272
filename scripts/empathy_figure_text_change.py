from job import current_job

from undertone.empathy.figures.text_change import TABLE, draw, tabulate

with current_job() as job:
    table = tabulate(job.read("text_change"), job.read("conditions"))
    job.write_figure(TABLE, table, draw)
