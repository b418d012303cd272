"""What the model calls will cost, and what they have cost."""

WORKLOADS = {
    (study, part.name): part.workload(SETTINGS, own)
    for study in SETTINGS.studies
    for part, own in PARTS[study]
    if part.workload
}


# It has no output, so it runs each time: the answer changes as the call cache fills.
rule estimate:
    input:
        **{
            f"{part}_{name}": table_of(study, path)
            for (study, part), tables in WORKLOADS.items()
            for name, path in tables.items()
        },
    params:
        code=code("estimate"),
        seed=SETTINGS.seed,
        tables={part: list(tables) for (_, part), tables in WORKLOADS.items()},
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
