"""Threads: the examples that the report quotes."""


rule threads_excerpts:
    input:
        predictions=expand(C3T_RUN / "predictions.parquet", seed=SETTINGS.seed),
        **threads_tables("posts", "labels"),
    output:
        **threads_tables("examples"),
    params:
        code=code("threads/excerpts"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_excerpts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/excerpts.py"
