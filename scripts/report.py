"""Write the report: its contents, its page, and its tables and methods for a paper."""

from pathlib import Path

from undertone.workflow.script import current_job

import pandas as pd

from undertone.report.chapter import write_up
from undertone.report.contents import Contents, Item
from undertone.report.page import render_page
from undertone.report.paper import write_paper_files
from undertone.report.tables import ANSWERS, OWN_TABLES

with current_job() as job:
    tables = {name: job.read(name) for name in ("claims", "usage")}
    for name, table in {"answers": ANSWERS, "own_tables": OWN_TABLES}.items():
        if (rows := job.read_if_given(name)) is None:
            rows = pd.DataFrame(columns=list(table.columns))
            # An earlier run of this name may have left one, which would pass for this run's.
            (job.results / f"{name}.parquet").unlink(missing_ok=True)
        tables[name] = rows
    contents = Contents(name=job.settings.name, chapters=[])
    for study, about in job.params.chapters.items():
        about = about | {"items": [Item(**item) for item in about["items"]]}
        parts = job.settings.parts(study)
        chapter = write_up(study, parts, job.settings, job.results, tables=tables, **about)
        contents.chapters.append(chapter)
    contents.write(Path(job.output.contents))
    Path(job.output.page).write_text(render_page(job.results, contents), encoding="utf-8")
    write_paper_files(job.results, contents)
