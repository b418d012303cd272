"""Count the model calls that the run has still to make, and print what they will cost."""

import sys
from importlib import import_module

from undertone.runtime.script import current_job

import pandas as pd

from undertone.models.costs import describe_estimate
from undertone.models.dry_run import DryRunModels
from undertone.models.hosted.preflight import retirement, run_date
from undertone.models.tables import FORECAST
from undertone.models.usage import spent
from undertone.storage import read_table, write_table

with current_job() as job:
    settings, called = job.settings, []
    for study, names in job.params.tables.items():
        models = DryRunModels(settings.model)
        tables = {name: job.read(f"{study}_{name}") for name in names}
        workload = import_module(f"undertone.{study}.workload")
        workload.dry_run(models, settings, getattr(settings, study), **tables)
        called += [(study, model) for model in models.values()]

    forecasts = [{"study": study, **model.forecast(settings.cache_dir)} for study, model in called]
    path = job.results / "estimate.parquet"
    rows = pd.DataFrame(forecasts, columns=list(FORECAST.columns))
    write_table(path, rows, FORECAST, job.provenance())
    notices = dict.fromkeys(retirement(model.spec, run_date()) for _, model in called)
    summary = describe_estimate(read_table(path), spent(settings.usage_dir), settings.budget)
    print("", summary, *filter(None, notices), "", sep="\n", file=sys.__stdout__)
