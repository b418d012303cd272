"""What the model calls will cost, whether they can be made, and what they have cost."""

import os
from datetime import date

from undertone.models.preflight import check_hosted, retirement

WORKLOADS = {
    "empathy": EMPATHY / "prompts.parquet",
    "stance": STANCE / "sample.parquet",
    "threads": THREADS / "posts.parquet",
}

if SETTINGS.replay:
    os.environ["HF_HUB_OFFLINE"] = "1"  # jobs inherit it, and do not wait for the Hub


def check_hosted_jobs(jobs):
    """Only the jobs that are about to run count, so a finished study needs no key."""
    if SETTINGS.replay:
        return
    names = {job.params.model["name"] for job in jobs if job.params.get("model")}
    models = [SETTINGS.model(name) for name in sorted(names)]
    try:
        check_hosted(models, SETTINGS.budget, date.today())
    except InputError as error:
        raise WorkflowError(str(error)) from None
    for model in models:
        if notice := retirement(model, date.today()):
            logger.warning(notice)


# It has no output, so it runs each time: the answer changes as the call cache fills.
rule estimate:
    input:
        **{study: WORKLOADS[study] for study in SETTINGS.studies},
    params:
        code=code("estimate"),
        seed=SETTINGS.seed,
    log:
        LOGS / "estimate.log",
    localrule: True
    conda:
        ENV
    script:
        "../scripts/estimate.py"


# The exhibits are inputs only because every model job comes before one of them.
rule usage:
    input:
        [EXHIBITS[study] for study in SETTINGS.studies],
    output:
        usage=RESULTS / "usage.parquet",
    params:
        code=code("usage"),
    log:
        LOGS / "usage.log",
    conda:
        ENV
    script:
        "../scripts/usage.py"
