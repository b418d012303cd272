"""Threads: build trees, label, train, force tags."""

THREADS = RESULTS / "threads"
LABELLER = THREADS / "labeller"
RUN = THREADS / "runs" / "{model}" / "{setting}" / "{seed}"
C3T_RUN = THREADS / "runs" / "c3t" / "event_out" / "{seed}"
SEEDS = range(SETTINGS.seed, SETTINGS.seed + SETTINGS.threads.seeds)
FOREST = {name: THREADS / f"{name}.parquet" for name in ("posts", "splits", "labels", "embeddings")}
TEACHER = RoleNeeds(lambda wildcards: SETTINGS.threads.labeller.teacher)
THREADS_EXHIBITS = [
    FIGURES / "threads_models.png",
    FIGURES / "threads_effects.png",
    THREADS / "label_quality.parquet",
    THREADS / "counts.parquet",
]


rule threads:
    input:
        THREADS_EXHIBITS,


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
        "../scripts/threads_posts.py"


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
        "../scripts/threads_splits.py"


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
        "../scripts/threads_examples.py"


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
        "../scripts/threads_teacher.py"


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
        "../scripts/threads_labeller_embeddings.py"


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
        "../scripts/threads_labels.py"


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
        "../scripts/threads_label_quality.py"


rule threads_embeddings:
    input:
        posts=THREADS / "posts.parquet",
        splits=THREADS / "splits.parquet",
    output:
        embeddings=THREADS / "embeddings.parquet",
    params:
        code=code("threads_embeddings"),
        model=entry(SETTINGS.threads.encoder),
    log:
        LOGS / "threads_embeddings.log",
    threads: model_threads
    resources:
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../scripts/threads_embeddings.py"


rule threads_train:
    input:
        **FOREST,
    output:
        weights=RUN / "weights.safetensors",
        history=RUN / "history.parquet",
        predictions=RUN / "predictions.parquet",
    params:
        code=code("threads_train"),
        window=SETTINGS.threads.window,
        network=SETTINGS.threads.network.model_dump(),
        loss=SETTINGS.threads.loss.model_dump(),
        training=SETTINGS.threads.training.model_dump(),
    log:
        LOGS / "threads_train" / "{model}-{setting}-{seed}.log",
    conda:
        ENV
    script:
        "../scripts/threads_train.py"


rule threads_predictions:
    input:
        expand(
            RUN / "predictions.parquet",
            model=["c3t", *SETTINGS.threads.baselines],
            setting=SETTINGS.threads.splits.names,
            seed=SEEDS,
        ),
    output:
        table=THREADS / "predictions.parquet",
    log:
        LOGS / "threads_predictions.log",
    conda:
        ENV
    script:
        "../scripts/gather.py"


rule threads_metrics:
    input:
        predictions=THREADS / "predictions.parquet",
        posts=THREADS / "posts.parquet",
        labels=THREADS / "labels.parquet",
        splits=THREADS / "splits.parquet",
    output:
        metrics=THREADS / "metrics.parquet",
    params:
        code=code("threads_metrics"),
        window=SETTINGS.threads.window,
    log:
        LOGS / "threads_metrics.log",
    conda:
        ENV
    script:
        "../scripts/threads_metrics.py"


rule threads_counterfactuals:
    input:
        **FOREST,
        weights=C3T_RUN / "weights.safetensors",
        history=C3T_RUN / "history.parquet",
    output:
        effects=C3T_RUN / "post_effects.parquet",
    params:
        code=code("threads_counterfactuals"),
        k=SETTINGS.threads.hops,
    log:
        LOGS / "threads_counterfactuals" / "{seed}.log",
    conda:
        ENV
    script:
        "../scripts/threads_counterfactuals.py"


rule threads_ate:
    input:
        runs=expand(C3T_RUN / "post_effects.parquet", seed=SEEDS),
    output:
        effects=THREADS / "effects.parquet",
    params:
        code=code("threads_ate"),
        **BOOTSTRAP,
    log:
        LOGS / "threads_ate.log",
    conda:
        ENV
    script:
        "../scripts/threads_ate.py"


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
        "../scripts/threads_counts.py"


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
        "../scripts/threads_models.py"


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
        "../scripts/threads_effects.py"
