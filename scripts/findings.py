"""Say in sentences what each of a study's figures and tables shows."""

from importlib import import_module

from undertone.workflow.script import current_job

from undertone.report.findings import findings, load_tables
from undertone.report.tables import FINDINGS

with current_job() as job:
    modules = list(map(import_module, job.params.source))
    summaries = {name: said for module in modules for name, said in module.SUMMARIES.items()}
    headlines = [name for module in modules for name in module.HEADLINES]
    sentences = findings(load_tables(job.input), summaries, headlines)
    job.write("findings", FINDINGS, sentences)
