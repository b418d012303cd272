"""What the model calls will cost, and what they have cost."""

WORKLOADS = {
    "empathy": {"probe_items": EMPATHY / "items.parquet", **empathy_tables("prompts", "pairs")},
    "stance": {**stance_tables("sample", "training"), **OWN_PASSAGES},
    "threads": {**LABELLER_POSTS, **threads_tables("splits"), **labeller_tables("examples")},
}


# It has no output, so it runs each time: the answer changes as the call cache fills.
rule estimate:
    input:
        **{name: path for study in SETTINGS.studies for name, path in WORKLOADS[study].items()},
    params:
        code=code("estimate"),
        seed=SETTINGS.seed,
    log:
        LOGS / "estimate.log",
    resources:
        **cpu_needs(),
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
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../scripts/usage.py"
