"""Say in sentences what each of a study's figures and tables shows."""

from importlib import import_module

from undertone.runtime.script import current_job

from undertone.report.findings import findings, load_tables
from undertone.report.tables import FINDINGS

with current_job() as job:
    study = import_module(job.params.source)
    sentences = findings(load_tables(job.input), study.SUMMARIES, study.HEADLINES)
    job.write("findings", FINDINGS, sentences)
