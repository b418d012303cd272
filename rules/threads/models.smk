"""Threads: the tree models, the prompted ones, and their scores."""

from undertone.papers.threads.variants import VARIANTS

RUN = RUNS / "{model}" / "{setting}" / "{seed}"
PROMPTED = THREADS / "prompted" / "{model}.parquet"
# Each model, setting and seed that is scored. On a user's threads only C3T is.
TRAINED = [("c3t", MAIN_SETTING, s) for s in SEEDS] if OWN.threads else SETTINGS.threads.runs(SETTINGS.seed)


rule threads_train:
    input:
        **TREE_MODEL_INPUTS,
        **threads_tables("targets"),
        downloaded=downloaded([SETTINGS.threads.encoder] if FINE_TUNING else []),
    output:
        weights=RUN / "weights.safetensors",
        history=RUN / "history.parquet",
        predictions=RUN / "predictions.parquet",
    wildcard_constraints:
        model="|".join(VARIANTS),
    params:
        code=lambda wildcards: code_hash("threads/train", VARIANTS[wildcards.model].network),
        variant=lambda wildcards: VARIANTS[wildcards.model]._asdict(),
        settings={
            "labeller": LABELLING.kind,
            "encoder_rate": FINE_TUNING.learning_rate if FINE_TUNING else 0.0,
            **SETTINGS.threads.model_dump(include={"window", "network", "loss", "training"}),
        },
        text_input=verbatim(TEXT_INPUT),
        encoder=FINE_TUNING and entry(SETTINGS.threads.encoder),
    log:
        LOGS / "threads_train" / "{model}" / "{setting}" / "{seed}.log",
    resources:
        **tree_model_needs(minutes=180),
    conda:
        ENV
    script:
        "../../scripts/threads/train.py"


rule threads_prompted:
    input:
        **threads_tables("posts", "splits"),
        downloaded=downloaded(by_wildcard),
    output:
        predictions=PROMPTED,
    wildcard_constraints:
        model=name_pattern(SETTINGS.models, hosted=False),
    params:
        code=code("threads/prompted"),
        seed=SETTINGS.seed,
        window=SETTINGS.threads.window,
        model=named_model,
        settings=SETTINGS.threads.prompted.model_dump(exclude={"models"}),
    log:
        LOGS / "threads_prompted" / "{model}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(by_wildcard, minutes=240),
    conda:
        ENV
    script:
        "../../scripts/threads/prompted.py"


use rule threads_prompted as threads_prompted_hosted with:
    wildcard_constraints:
        model=name_pattern(SETTINGS.models, hosted=True),
    localrule: True


rule threads_predictions:
    input:
        [RUNS / model / setting / str(seed) / "predictions.parquet" for model, setting, seed in TRAINED],
        expand(PROMPTED, model=[] if OWN.threads else SETTINGS.threads.prompted.models),
    output:
        table=THREADS / "predictions.parquet",
    params:
        code=code("gather"),
    log:
        LOGS / "threads_predictions.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/gather.py"


rule threads_metrics:
    input:
        **threads_tables("predictions", "posts", "targets", "splits"),
    output:
        **threads_tables("graded", "metrics"),
    params:
        code=code("threads/metrics"),
        window=SETTINGS.threads.window,
    log:
        LOGS / "threads_metrics.log",
    resources:
        **cpu_needs(gigabytes=8),
    conda:
        ENV
    script:
        "../../scripts/threads/metrics.py"
