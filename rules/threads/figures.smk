"""Threads: the counts and the figures."""


rule threads_counts:
    input:
        pheme=CORPORA / "pheme.parquet",
        posts=THREADS / "posts.parquet",
        splits=THREADS / "splits.parquet",
        teacher=LABELLER / "teacher.parquet",
        labels=THREADS / "labels.parquet",
    output:
        counts=THREADS / "counts.parquet",
    params:
        code=code("threads_counts"),
    log:
        LOGS / "threads_counts.log",
    conda:
        ENV
    script:
        "../../scripts/threads_counts.py"


rule threads_models:
    input:
        metrics=THREADS / "metrics.parquet",
    output:
        **figure("threads_models"),
    params:
        code=code("threads_models"),
        sample_data=SETTINGS.sample_data,
    log:
        LOGS / "threads_models.log",
    conda:
        ENV
    script:
        "../../scripts/threads_models.py"


rule threads_effects:
    input:
        effects=THREADS / "effects.parquet",
        quality=THREADS / "label_quality.parquet",
    output:
        **figure("threads_effects"),
    params:
        code=code("threads_effects"),
        sample_data=SETTINGS.sample_data,
    log:
        LOGS / "threads_effects.log",
    conda:
        ENV
    script:
        "../../scripts/threads_effects.py"
