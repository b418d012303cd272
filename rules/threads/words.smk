"""Threads: what the report says in words."""


rule threads_excerpts:
    input:
        predictions=expand(C3T_RUN / "predictions.parquet", seed=SETTINGS.seed),
        **threads_tables("posts", "labels"),
    output:
        **threads_tables("examples"),
    params:
        code=code("threads_excerpts"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_excerpts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_excerpts.py"


rule threads_findings:
    input:
        THREADS_EXHIBITS,
    output:
        **threads_tables("findings"),
    params:
        code=code("threads_findings"),
    log:
        LOGS / "threads_findings.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_findings.py"
