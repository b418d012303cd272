"""Threads: the tree models and their effects."""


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
        "../../scripts/threads_embeddings.py"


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
        "../../scripts/threads_train.py"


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
        "../../scripts/gather.py"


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
        "../../scripts/threads_metrics.py"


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
        "../../scripts/threads_counterfactuals.py"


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
        "../../scripts/threads_ate.py"
