from job import current_job

from undertone.threads.figures.case import TABLE, draw, tabulate

with current_job() as job:
    labelled = job.read("posts").merge(job.read_where("labels", "labeller"))
    table = tabulate(labelled, job.read("post_effects"), job.read("attributions"))
    job.write_figure(TABLE, table, draw)
