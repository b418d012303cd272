from job import current_job

from undertone.stance.figures.dimensions import TABLE, draw, tabulate

with current_job() as job:
    outcomes, ratings, controls = map(job.read, ["outcomes", "ratings", "controls"])
    job.write_figure(TABLE, tabulate(outcomes, ratings, controls, job.bootstrap()), draw)
