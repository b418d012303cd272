from job import current_job

from undertone.threads.figures.ablations import TABLE, draw, tabulate

with current_job() as job:
    quality = job.read_where("label_quality", "labeller")
    table = tabulate(job.read("graded"), quality, job.params.ablations, job.bootstrap())
    job.write_figure(TABLE, table, draw)
