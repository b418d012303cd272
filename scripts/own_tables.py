"""Check the user's tables, and say how each is read: its rows, its columns and what is dropped."""

import sys

from undertone.workflow.script import current_job

import pandas as pd

from undertone.report.tables import OWN_TABLES
from undertone.workflow.studies import STUDIES

with current_job() as job:
    rows = [
        (study, position, sentence)
        for study in STUDIES
        for position, sentence in enumerate(job.settings.describe_own(study))
    ]
    table = pd.DataFrame(rows, columns=list(OWN_TABLES.columns))
    job.write("own_tables", OWN_TABLES, table)
    print("", *table.sentence, "", sep="\n", file=sys.__stdout__)
