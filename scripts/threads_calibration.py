from job import current_job

from undertone.threads.figures.calibration import TABLE, draw, tabulate

with current_job() as job:
    table = tabulate(job.read_own("checks", "labeller"), job.read_own("calibration", "labeller"))
    job.write_figure(TABLE, table, draw)
