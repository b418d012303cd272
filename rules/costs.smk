"""What the model calls will cost, and what they have cost."""

# The tables from which each part's work is counted.
WORKLOADS = {
    study: {
        part.name: {name: str(table_of(study, path)) for name, path in part.workload(SETTINGS, own).items()}
        for part, own in PARTS[study]
        if part.workload
    }
    for study in SETTINGS.studies
}


# It has no output, so it runs each time: the answer changes as the call cache fills.
rule estimate:
    input:
        [path for parts in WORKLOADS.values() for tables in parts.values() for path in tables.values()],
    params:
        code=code("estimate"),
        seed=SETTINGS.seed,
        tables=verbatim(WORKLOADS),
    log:
        LOGS / "estimate.log",
    resources:
        **cpu_needs(),
    localrule: True
    conda:
        ENV
    script:
        "../scripts/estimate.py"


# The report's items are inputs only because every model job comes before one of them.
rule usage:
    input:
        [REPORT_ITEMS[study] + UNSHOWN_ITEMS[study] for study in SETTINGS.studies],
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
