from job import current_job

from undertone.threads.figures.models import TABLE, draw, tabulate

with current_job() as job:
    table = tabulate(
        job.read("metrics"), job.read_where("label_quality", "labeller"), job.params.baselines
    )
    job.write_figure(TABLE, table, draw)
