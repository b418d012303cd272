"""Threads: the labellers and their controls."""

USES_LLM = LABELLING.kind == "llm"
CONFIDENCES = list(labeller_tables("light_confidences", *["llm_tags", "llm_sentiment"] * USES_LLM).values())
RAW_LABELS = list(labeller_tables("light_readings", *["llm_readings"] * USES_LLM).values())


rule threads_labeller_examples:
    input:
        tweeteval=CORPORA / "tweeteval.parquet",
        annotations=CORPORA / "pheme_scheme.parquet",
        user_labels=USER_LABELS,
        **LABELLER_POSTS,
    output:
        **labeller_tables("examples"),
    params:
        code=code("threads/labeller_examples"),
        seed=SETTINGS.seed,
        tweets=LABELLING.sentiment_tweets,
    log:
        LOGS / "threads_labeller_examples.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/labeller_examples.py"


rule threads_labeller_embeddings:
    input:
        **LABELLER_POSTS,
        **labeller_tables("examples"),
        downloaded=downloaded(LABELLING.encoder),
    output:
        **labeller_tables("embeddings"),
    params:
        code=code("threads/labeller_embeddings"),
        model=entry(LABELLING.encoder),
    log:
        LOGS / "threads_labeller_embeddings.log",
    threads: model_threads(LABELLING.encoder)
    resources:
        **model_needs(LABELLING.encoder, minutes=30, work="embedding"),
    conda:
        ENV
    script:
        "../../scripts/threads/labeller_embeddings.py"


if LABELLING.sentiment:

    rule threads_sentiment:
        input:
            **LABELLER_POSTS,
            **labeller_tables("examples"),
            downloaded=downloaded(LABELLING.sentiment),
        output:
            **labeller_tables("sentiments"),
        params:
            code=code("threads/sentiment"),
            model=entry(LABELLING.sentiment),
        log:
            LOGS / "threads_sentiment.log",
        threads: model_threads(LABELLING.sentiment)
        resources:
            **model_needs(LABELLING.sentiment, minutes=120),
        conda:
            ENV
        script:
            "../../scripts/threads/sentiment.py"


rule threads_light:
    input:
        sentiments=[LABELLER / "sentiments.parquet"] if LABELLING.sentiment else [],
        **LABELLER_POSTS,
        **labeller_tables("examples", "embeddings"),
    output:
        **labeller_tables("light_confidences", "light_readings"),
    params:
        code=code("threads/light"),
        window=SETTINGS.threads.window,
    log:
        LOGS / "threads_light.log",
    resources:
        **cpu_needs(gigabytes=8),
    conda:
        ENV
    script:
        "../../scripts/threads/light.py"


rule threads_tagger:
    input:
        **LABELLER_POSTS,
        **labeller_tables("examples"),
        downloaded=downloaded(LABELLING.teacher),
    output:
        **labeller_tables("llm_tags"),
    params:
        code=code("threads/tagger"),
        model=entry(LABELLING.teacher),
    log:
        LOGS / "threads_tagger.log",
    threads: model_threads(LABELLING.teacher)
    resources:
        **model_needs(LABELLING.teacher, minutes=240),
    localrule: is_hosted(LABELLING.teacher)
    conda:
        ENV
    script:
        "../../scripts/threads/tagger.py"


rule threads_annotator:
    input:
        **LABELLER_POSTS,
        **labeller_tables("examples"),
        downloaded=downloaded(LABELLING.annotator),
    output:
        **labeller_tables("llm_sentiment", "llm_readings"),
    params:
        code=code("threads/annotator"),
        seed=SETTINGS.seed,
        window=SETTINGS.threads.window,
        model=entry(LABELLING.annotator),
    log:
        LOGS / "threads_annotator.log",
    threads: model_threads(LABELLING.annotator)
    resources:
        **model_needs(LABELLING.annotator, minutes=180),
    localrule: is_hosted(LABELLING.annotator)
    conda:
        ENV
    script:
        "../../scripts/threads/annotator.py"


rule threads_labels:
    input:
        confidences=CONFIDENCES,
        user_labels=USER_LABELS,
        raw_labels=RAW_LABELS,
        **threads_tables("posts"),
        **labeller_tables("examples"),
    output:
        **threads_tables("labels", "calibration"),
        **labeller_tables("checks"),
    params:
        code=code("threads/labels"),
        seed=SETTINGS.seed,
        abstention=LABELLING.abstention,
    log:
        LOGS / "threads_labels.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/labels.py"


rule threads_targets:
    input:
        **threads_tables("posts", "labels"),
    output:
        **threads_tables("targets"),
    params:
        code=code("threads/targets"),
        labeller=LABELLING.kind,
        window=SETTINGS.threads.window,
        from_layer=not OWN.threads,
    log:
        LOGS / "threads_targets.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/targets.py"


rule threads_label_quality:
    input:
        annotations=[] if OWN.threads else [CORPORA / "pheme_scheme.parquet"],
        raw_labels=RAW_LABELS,
        user_labels=USER_LABELS,
        **LABELLER_POSTS,
        **threads_tables("labels"),
        **labeller_tables("checks"),
    output:
        **threads_tables("label_quality"),
    params:
        code=code("threads/label_quality"),
        window=SETTINGS.threads.window,
        **BOOTSTRAP,
    log:
        LOGS / "threads_label_quality.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/label_quality.py"
