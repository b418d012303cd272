from job import current_job

from undertone.threads.figures.calibration import TABLE, draw, tabulate

with current_job() as job:
    table = tabulate(
        job.read_where("checks", "labeller"), job.read_where("calibration", "labeller")
    )
    job.write_figure(TABLE, table, draw)
