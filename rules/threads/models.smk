"""Threads: the tree models, the prompted ones, and their scores."""


rule threads_train:
    input:
        **FOREST,
    output:
        weights=RUN / "weights.safetensors",
        history=RUN / "history.parquet",
        predictions=RUN / "predictions.parquet",
    params:
        code=code("threads_train"),
        labeller=LABELLING.kind,
        window=SETTINGS.threads.window,
        network=SETTINGS.threads.network.model_dump(),
        loss=SETTINGS.threads.loss.model_dump(),
        training=SETTINGS.threads.training.model_dump(),
        encoder=FINE_TUNING and entry(SETTINGS.threads.encoder),
        encoder_rate=FINE_TUNING.learning_rate if FINE_TUNING else 0.0,
    log:
        LOGS / "threads_train" / "{model}" / "{setting}" / "{seed}.log",
    resources:
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/threads_train.py"


rule threads_prompted:
    input:
        **threads_tables("posts", "splits", "labels"),
    output:
        predictions=PROMPTED,
    params:
        code=code("threads_prompted"),
        seed=SETTINGS.seed,
        labeller=LABELLING.kind,
        window=SETTINGS.threads.window,
        model=named_model,
        settings=SETTINGS.threads.prompted.model_dump(exclude={"models"}),
    log:
        LOGS / "threads_prompted" / "{model}.log",
    threads: NAMED.threads
    resources:
        hosted=NAMED.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/threads_prompted.py"


rule threads_predictions:
    input:
        [RUNS / model / setting / str(seed) / "predictions.parquet" for model, setting, seed in TRAINED],
        expand(PROMPTED, model=SETTINGS.threads.prompted.models),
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
        **threads_tables("predictions", "posts", "labels", "splits"),
    output:
        **threads_tables("graded", "metrics"),
    params:
        code=code("threads_metrics"),
        labeller=LABELLING.kind,
        window=SETTINGS.threads.window,
    log:
        LOGS / "threads_metrics.log",
    conda:
        ENV
    script:
        "../../scripts/threads_metrics.py"
