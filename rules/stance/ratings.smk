"""Stance: the ratings, the regimes, and the raters' controls."""


rule stance_rate:
    input:
        **stance_tables("sample"),
        downloaded=downloaded(by_wildcard),
    output:
        ratings=RATINGS_BY_MODEL,
    wildcard_constraints:
        model=name_pattern(SETTINGS.models, hosted=False),
    params:
        code=code("stance/rate"),
        model=named_model,
        per_corpus=lambda wildcards: SETTINGS.stance.rated_by(wildcards.model),
        light=lambda wildcards: SETTINGS.stance.has_light_rater(wildcards.model),
    log:
        LOGS / "stance_rate" / "{model}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(by_wildcard, minutes=120),
    conda:
        ENV
    script:
        "../../scripts/stance/rate.py"


use rule stance_rate as stance_rate_hosted with:
    wildcard_constraints:
        model=name_pattern(SETTINGS.models, hosted=True),
    localrule: True


rule stance_ratings:
    input:
        expand(RATINGS_BY_MODEL, model=SETTINGS.stance.raters),
    output:
        table=STANCE / "ratings.parquet",
    params:
        code=code("gather"),
    log:
        LOGS / "stance_ratings.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/gather.py"


rule stance_thirds:
    input:
        ratings=SICI_RATINGS,
        **stance_tables("sample"),
    output:
        **stance_tables("regimes"),
    params:
        code=code("stance/thirds"),
    log:
        LOGS / "stance_thirds.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance/thirds.py"


rule stance_controls:
    input:
        **(own_files("stance_ratings", "stance") if OWN.stance else STANCE_CORPORA),
        **stance_tables("sample", "ratings"),
    output:
        **stance_tables("controls", "agreement", "marks"),
    params:
        code=code("stance/controls"),
        reading=OWN.reading("stance_ratings", "stance"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_controls.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance/controls.py"


# The rater's controls on training items: work on a rubric here, and leave the test items alone.
rule stance_rubric:
    input:
        **STANCE_CORPORA,
        **stance_tables("training"),
        downloaded=downloaded(SETTINGS.stance.rater),
    output:
        **stance_tables("rubric_controls"),
    params:
        code=code("stance/rubric"),
        model=entry(SETTINGS.stance.rater),
        size=SETTINGS.stance.development_items,
        **BOOTSTRAP,
    log:
        LOGS / "stance_rubric.log",
    threads: model_threads(SETTINGS.stance.rater)
    resources:
        **model_needs(SETTINGS.stance.rater, minutes=30),
    localrule: is_hosted(SETTINGS.stance.rater)
    conda:
        ENV
    script:
        "../../scripts/stance/rubric.py"


# Fits the weights that annotation/sici/light_raters/ ships, and checks them on other training tweets.
rule stance_light_rater:
    input:
        **STANCE_CORPORA,
        **stance_tables("training"),
        downloaded=downloaded(SETTINGS.stance.rater),
    output:
        weights=STANCE / "light_rater.yaml",
        **stance_tables("light_controls", "light_agreement"),
    params:
        code=code("stance/light_rater"),
        model=entry(SETTINGS.stance.rater),
        size=SETTINGS.stance.development_items,
        **BOOTSTRAP,
    log:
        LOGS / "stance_light_rater.log",
    threads: model_threads(SETTINGS.stance.rater)
    resources:
        **model_needs(SETTINGS.stance.rater, minutes=30),
    localrule: is_hosted(SETTINGS.stance.rater)
    conda:
        ENV
    script:
        "../../scripts/stance/light_rater.py"
