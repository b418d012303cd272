"""Stance: rate, predict, fit."""

STANCE = RESULTS / "stance"
STANCE_EXHIBITS = [
    FIGURES / "stance_regimes.png",
    FIGURES / "stance_prediction_mix.png",
    STANCE / "metrics.parquet",
    STANCE / "fits.parquet",
    STANCE / "counts.parquet",
]


rule stance:
    input:
        STANCE_EXHIBITS,
        STANCE / "evidence.parquet",


rule stance_items:
    input:
        semeval=CORPORA / "semeval2016.parquet",
        vast=CORPORA / "vast.parquet",
    output:
        test_items=STANCE / "items.parquet",
        sample=STANCE / "sample.parquet",
    params:
        code=code("stance_items"),
        seed=SETTINGS.seed,
        per_corpus=SETTINGS.stance.items_per_corpus,
    log:
        LOGS / "stance_items.log",
    conda:
        ENV
    script:
        "../scripts/stance_items.py"


rule stance_rate:
    input:
        sample=STANCE / "sample.parquet",
    output:
        ratings=STANCE / "raters" / "{model}.parquet",
    params:
        code=code("stance_rate"),
        model=named_model,
    log:
        LOGS / "stance_rate" / "{model}.log",
    threads: NAMED.threads
    resources:
        hosted=NAMED.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../scripts/stance_rate.py"


rule stance_ratings:
    input:
        STANCE / "raters" / f"{SETTINGS.stance.rater}.parquet",
    output:
        table=STANCE / "ratings.parquet",
    log:
        LOGS / "stance_ratings.log",
    conda:
        ENV
    script:
        "../scripts/gather.py"


rule stance_predict:
    input:
        sample=STANCE / "sample.parquet",
    output:
        predictions=STANCE / "predictors" / "{model}.parquet",
    params:
        code=code("stance_predict"),
        model=named_model,
    log:
        LOGS / "stance_predict" / "{model}.log",
    threads: NAMED.threads
    resources:
        hosted=NAMED.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../scripts/stance_predict.py"


rule stance_predictions:
    input:
        expand(STANCE / "predictors" / "{model}.parquet", model=SETTINGS.stance.predictors),
    output:
        table=STANCE / "predictions.parquet",
    log:
        LOGS / "stance_predictions.log",
    conda:
        ENV
    script:
        "../scripts/gather.py"


rule stance_outcomes:
    input:
        sample=STANCE / "sample.parquet",
        ratings=STANCE / "ratings.parquet",
        predictions=STANCE / "predictions.parquet",
    output:
        outcomes=STANCE / "outcomes.parquet",
        metrics=STANCE / "metrics.parquet",
    params:
        code=code("stance_outcomes"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_outcomes.log",
    conda:
        ENV
    script:
        "../scripts/stance_outcomes.py"


rule stance_fits:
    input:
        outcomes=STANCE / "outcomes.parquet",
    output:
        fits=STANCE / "fits.parquet",
    params:
        code=code("stance_fits"),
        min_share=SETTINGS.stance.min_segment_share,
    log:
        LOGS / "stance_fits.log",
    conda:
        ENV
    script:
        "../scripts/stance_fits.py"


rule stance_evidence:
    input:
        sample=STANCE / "sample.parquet",
        ratings=STANCE / "ratings.parquet",
    output:
        evidence=STANCE / "evidence.parquet",
    params:
        code=code("stance_evidence"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_evidence.log",
    conda:
        ENV
    script:
        "../scripts/stance_evidence.py"


rule stance_counts:
    input:
        test_items=STANCE / "items.parquet",
        sample=STANCE / "sample.parquet",
        ratings=STANCE / "ratings.parquet",
        predictions=STANCE / "predictions.parquet",
    output:
        counts=STANCE / "counts.parquet",
    params:
        code=code("stance_counts"),
    log:
        LOGS / "stance_counts.log",
    conda:
        ENV
    script:
        "../scripts/stance_counts.py"


rule stance_regimes:
    input:
        outcomes=STANCE / "outcomes.parquet",
        fits=STANCE / "fits.parquet",
    output:
        **figure("stance_regimes"),
    params:
        code=code("stance_regimes"),
        sample_data=SETTINGS.sample_data,
        **BOOTSTRAP,
    log:
        LOGS / "stance_regimes.log",
    conda:
        ENV
    script:
        "../scripts/stance_regimes.py"


rule stance_prediction_mix:
    input:
        outcomes=STANCE / "outcomes.parquet",
    output:
        **figure("stance_prediction_mix"),
    params:
        code=code("stance_prediction_mix"),
        sample_data=SETTINGS.sample_data,
        **BOOTSTRAP,
    log:
        LOGS / "stance_prediction_mix.log",
    conda:
        ENV
    script:
        "../scripts/stance_prediction_mix.py"
