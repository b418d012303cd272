"""Stance: the zero-shot predictions, and the methods."""

FIRST_PREDICTOR = SETTINGS.stance.predictors[0]  # the one that the methods are run on
INTERVENTIONS = SETTINGS.stance.interventions
CALIBRATED = SETTINGS.stance.calibrate_labels_of

planning(SETTINGS.stance.check_calibration, SETTINGS.model)
planning(SETTINGS.stance.check_first_predictor, SETTINGS.model)


rule stance_predict:
    input:
        **stance_tables("sample"),
        downloaded=downloaded(by_wildcard),
    output:
        predictions=PREDICTIONS_BY_MODEL,
    wildcard_constraints:
        model=name_pattern(SETTINGS.models, hosted=False),
    params:
        code=code("stance/predict"),
        model=named_model,
        per_corpus=lambda wildcards: SETTINGS.stance.predicted_by(wildcards.model),
        calibrate=lambda wildcards: wildcards.model in CALIBRATED,
    log:
        LOGS / "stance_predict" / "{model}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(by_wildcard, minutes=30),
    conda:
        ENV
    script:
        "../../scripts/stance/predict.py"


use rule stance_predict as stance_predict_hosted with:
    wildcard_constraints:
        model=name_pattern(SETTINGS.models, hosted=True),
    localrule: True


rule stance_exemplars:
    input:
        **stance_tables("sample", "training", "regimes"),
        **own_files("passages"),
        test_items=STANCE / "items.parquet",
        downloaded=downloaded(INTERVENTIONS.retrieval.encoder),
    output:
        **stance_tables("exemplars"),
    params:
        code=code("stance/exemplars"),
        reading=OWN.reading("passages"),
        seed=SETTINGS.seed,
        per_corpus=INTERVENTIONS.items_per_corpus,
        hard_per_corpus=INTERVENTIONS.hard_items_per_corpus,
        encoder=entry(INTERVENTIONS.retrieval.encoder),
        settings=INTERVENTIONS.retrieval.model_dump(),
    log:
        LOGS / "stance_exemplars.log",
    threads: model_threads(INTERVENTIONS.retrieval.encoder)
    resources:
        **model_needs(INTERVENTIONS.retrieval.encoder, minutes=30, work="embedding", gpu=False),
    conda:
        ENV
    script:
        "../../scripts/stance/exemplars.py"


rule stance_methods:
    input:
        ratings=SICI_RATINGS,
        other_votes=expand(PREDICTIONS_BY_MODEL, model=SETTINGS.stance.other_voters),
        own_methods=by_content([as_input(file) for file in OWN.methods]),
        **stance_tables("sample", "exemplars"),
        downloaded=downloaded(FIRST_PREDICTOR),
    output:
        **stance_tables("methods"),
    params:
        code=code("stance/methods"),
        model=entry(FIRST_PREDICTOR),
        calibrate=FIRST_PREDICTOR in CALIBRATED,
        methods=INTERVENTIONS.methods,
        notes=INTERVENTIONS.notes.model_dump(),
        seed=SETTINGS.seed,
    log:
        LOGS / "stance_methods.log",
    threads: model_threads(FIRST_PREDICTOR)
    resources:
        **model_needs(FIRST_PREDICTOR, minutes=480),
    localrule: is_hosted(FIRST_PREDICTOR)
    conda:
        ENV
    script:
        "../../scripts/stance/methods.py"


rule stance_predictions:
    input:
        ZERO_SHOT_PREDICTIONS,
        STANCE / "methods.parquet",
    output:
        table=STANCE / "predictions.parquet",
    params:
        code=code("gather"),
    log:
        LOGS / "stance_predictions.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/gather.py"
