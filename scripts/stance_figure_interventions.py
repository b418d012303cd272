from job import current_job

from undertone.stance.figures.interventions import TABLE, draw

with current_job() as job:
    job.write_figure(TABLE, job.read("changes"), draw)
