"""Threads: the trees and their labels."""


rule threads_posts:
    input:
        pheme=CORPORA / "pheme.parquet",
    output:
        posts=THREADS / "posts.parquet",
    params:
        code=code("threads_posts"),
        events=SETTINGS.threads.events.model_dump(),
    log:
        LOGS / "threads_posts.log",
    conda:
        ENV
    script:
        "../../scripts/threads_posts.py"


rule threads_splits:
    input:
        posts=THREADS / "posts.parquet",
    output:
        splits=THREADS / "splits.parquet",
    params:
        code=code("threads_splits"),
        seed=SETTINGS.seed,
        settings=SETTINGS.threads.splits.model_dump(),
    log:
        LOGS / "threads_splits.log",
    conda:
        ENV
    script:
        "../../scripts/threads_splits.py"


rule threads_examples:
    input:
        tweeteval=CORPORA / "tweeteval.parquet",
        annotations=CORPORA / "pheme_scheme.parquet",
        posts=THREADS / "posts.parquet",
    output:
        examples=LABELLER / "examples.parquet",
    params:
        code=code("threads_examples"),
    log:
        LOGS / "threads_examples.log",
    conda:
        ENV
    script:
        "../../scripts/threads_examples.py"


rule threads_teacher:
    input:
        posts=THREADS / "posts.parquet",
    output:
        teacher=LABELLER / "teacher.parquet",
    params:
        code=code("threads_teacher"),
        seed=SETTINGS.seed,
        model=entry(SETTINGS.threads.labeller.teacher),
        posts=SETTINGS.threads.labeller.teacher_posts,
    log:
        LOGS / "threads_teacher.log",
    threads: TEACHER.threads
    resources:
        hosted=TEACHER.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/threads_teacher.py"


rule threads_labeller_embeddings:
    input:
        posts=THREADS / "posts.parquet",
        examples=LABELLER / "examples.parquet",
    output:
        embeddings=LABELLER / "embeddings.parquet",
    params:
        code=code("threads_labeller_embeddings"),
        model=entry(SETTINGS.threads.labeller.encoder),
    log:
        LOGS / "threads_labeller_embeddings.log",
    threads: model_threads
    resources:
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/threads_labeller_embeddings.py"


rule threads_labels:
    input:
        posts=THREADS / "posts.parquet",
        examples=[LABELLER / "examples.parquet", LABELLER / "teacher.parquet"],
        embeddings=LABELLER / "embeddings.parquet",
    output:
        labels=THREADS / "labels.parquet",
        checks=LABELLER / "checks.parquet",
    params:
        code=code("threads_labels"),
        window=SETTINGS.threads.window,
    log:
        LOGS / "threads_labels.log",
    conda:
        ENV
    script:
        "../../scripts/threads_labels.py"


rule threads_label_quality:
    input:
        posts=THREADS / "posts.parquet",
        examples=[LABELLER / "examples.parquet", LABELLER / "teacher.parquet"],
        checks=LABELLER / "checks.parquet",
        labels=THREADS / "labels.parquet",
    output:
        quality=THREADS / "label_quality.parquet",
    params:
        code=code("threads_label_quality"),
        **BOOTSTRAP,
    log:
        LOGS / "threads_label_quality.log",
    conda:
        ENV
    script:
        "../../scripts/threads_label_quality.py"
