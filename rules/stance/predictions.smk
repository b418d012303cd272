"""Stance: the zero-shot predictions, and the methods."""


rule stance_predict:
    input:
        **stance_tables("sample"),
    output:
        predictions=PREDICTOR,
    params:
        code=code("stance_predict"),
        model=named_model,
        per_corpus=lambda wildcards: SETTINGS.stance.predicted_by(wildcards.model),
    log:
        LOGS / "stance_predict" / "{model}.log",
    threads: NAMED.threads
    resources:
        hosted=NAMED.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/stance_predict.py"


rule stance_passages:
    input:
        file=SETTINGS.own.passages or [],
        test_items=STANCE / "items.parquet",
    output:
        **stance_tables("passages"),
    params:
        code=code("stance_passages"),
    log:
        LOGS / "stance_passages.log",
    conda:
        ENV
    script:
        "../../scripts/stance_passages.py"


rule stance_exemplars:
    input:
        **stance_tables("sample", "training"),
        **OWN_PASSAGES,
    output:
        **stance_tables("exemplars"),
    params:
        code=code("stance_exemplars"),
        seed=SETTINGS.seed,
        per_corpus=INTERVENTIONS.items_per_corpus,
        encoder=entry(INTERVENTIONS.retrieval.encoder),
        settings=INTERVENTIONS.retrieval.model_dump(),
    log:
        LOGS / "stance_exemplars.log",
    threads: model_threads
    resources:
        batch_size=SETTINGS.batch_size.generation,
    conda:
        ENV
    script:
        "../../scripts/stance_exemplars.py"


rule stance_methods:
    input:
        ratings=INDEX,
        ballots=expand(PREDICTOR, model=SETTINGS.stance.other_voters),
        own_methods=SETTINGS.own.methods,
        **stance_tables("sample", "exemplars"),
    output:
        **stance_tables("methods"),
    params:
        code=code("stance_methods"),
        model=entry(SETTINGS.stance.predictors[0]),
        methods=INTERVENTIONS.methods,
        notes=INTERVENTIONS.notes.model_dump(),
    log:
        LOGS / "stance_methods.log",
    threads: FIRST_PREDICTOR.threads
    resources:
        hosted=FIRST_PREDICTOR.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/stance_methods.py"


rule stance_predictions:
    input:
        ZERO_SHOT,
        STANCE / "methods.parquet",
    output:
        table=STANCE / "predictions.parquet",
    log:
        LOGS / "stance_predictions.log",
    conda:
        ENV
    script:
        "../../scripts/gather.py"
