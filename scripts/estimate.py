"""Print what the run will take: its time, its downloads, and its model calls with their cost."""

import sys

from undertone.workflow.script import current_job

import pandas as pd

from undertone.models.costs import FORECAST, describe_downloads, describe_estimate, describe_time
from undertone.models.hosted.preflight import retirement, run_date
from undertone.models.timing import (
    gigabytes_to_download,
    has_bfloat16,
    operations_a_second,
    seconds_for,
)
from undertone.models.usage import spent
from undertone.storage import read_table, write_table
from undertone.workflow.estimate import count_work, unsized

with current_job() as job:
    settings, speed = job.settings, operations_a_second()
    studies = {study: count_work(settings, study, job.params.tables) for study in settings.studies}

    used = [(study, model) for study, models in studies.items() for model in models.values()]
    called = [(study, model) for study, model in used if model.calls]
    forecasts = [{"study": study, **model.forecast(settings.cache_dir)} for study, model in called]
    path = job.results / "estimate.parquet"
    rows = pd.DataFrame(forecasts, columns=list(FORECAST.columns))
    write_table(path, rows, FORECAST, job.provenance())
    times = {study: seconds_for(models, speed, has_bfloat16()) for study, models in studies.items()}
    left_out = (name for models in studies.values() for name in unsized(models))
    lines = [
        describe_estimate(read_table(path), spent(settings.usage_dir), settings.budget),
        describe_time(times),
        *(f"That leaves out {name}, whose size is unknown." for name in left_out),
        describe_downloads(gigabytes_to_download(model.spec for _, model in used)),
        *dict.fromkeys(retirement(model.spec, run_date()) for _, model in called),
    ]
    print("", *filter(None, lines), "", sep="\n", file=sys.__stdout__)
