from job import current_job

from undertone.empathy.figures.dose_response import TABLE, draw, tabulate

with current_job() as job:
    scores, generations, controls = map(job.read, ["scores", "generations", "controls"])
    job.write_figure(TABLE, tabulate(scores, generations, controls, job.bootstrap()), draw)
