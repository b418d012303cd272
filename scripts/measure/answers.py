"""Estimate the user's formula, answer for its terms, and draw the next sheet for people."""

import sys
from pathlib import Path

from undertone.workflow.script import current_job

import pandas as pd

from undertone.questions.measure import own
from undertone.questions.measure.estimates import ESTIMATES
from undertone.questions.measure.figures.estimates import side_by_side
from undertone.questions.measure.labeller import CODERS, ERRORS
from undertone.questions.measure.sheet import write_sheet
from undertone.questions.measure.stages import conclude
from undertone.report.tables import ANSWERS
from undertone.schema import matrix

with current_job() as job:
    given, settings, path = job.settings.own, dict(job.settings)["measure"], Path(job.output.sheet)
    model = own.model_of(job.own("measure"), given, settings, job.read_if_given("labels"))
    file, stored = given.file("human_labels"), job.read_if_given("embeddings")
    vectors = None if stored is None else stored.set_index("item_id").vector
    found = conclude(
        model, file, lambda items: None if vectors is None else matrix(vectors[items.item_id])
    )
    sheet, step = own.next_round(model, file, found, settings, job.params.seed, path.name)
    write_sheet(model, sheet, own.in_words(given), path)
    job.write("answers", ANSWERS, found.answers)
    job.write("estimates", ESTIMATES, found.estimates)
    job.write(
        "for_print",
        own.FOR_PRINT,
        side_by_side(found.estimates).reindex(columns=list(own.FOR_PRINT.columns)),
    )
    job.write("errors", ERRORS, found.errors)
    job.write("coders", CODERS, found.coders)
    job.write("summary", own.SUMMARY, pd.DataFrame([{"methods": found.methods, "next_step": step}]))
    print(step if sheet.empty else f"Sheet: {path}\n{step}", file=sys.__stdout__)
