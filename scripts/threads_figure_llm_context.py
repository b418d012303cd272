from job import current_job

from undertone.threads.figures.llm_context import TABLE, draw, tabulate

with current_job() as job:
    table = tabulate(
        job.read("graded"), job.read_where("label_quality", "labeller"), job.bootstrap()
    )
    job.write_figure(TABLE, table, draw)
