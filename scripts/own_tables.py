"""Check the user's tables, and say how each is read: its rows, its columns and what is dropped."""

import sys

from undertone.runtime.script import current_job

import pandas as pd

from undertone.report.tables import OWN_TABLES
from undertone.studies import STUDIES

with current_job() as job:
    rows = [
        (name, position, sentence)
        for name, study in STUDIES.items()
        if study.describe_own
        for position, sentence in enumerate(
            study.describe_own(job.settings, getattr(job.settings, name))
        )
    ]
    table = pd.DataFrame(rows, columns=list(OWN_TABLES.columns))
    job.write("own_tables", OWN_TABLES, table)
    print("", *table.sentence, "", sep="\n", file=sys.__stdout__)
