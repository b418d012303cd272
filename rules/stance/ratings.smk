"""Stance: the items, their ratings, and the raters' controls."""

from undertone.corpora.sources import VAST_TRAIN, if_present


rule stance_items:
    input:
        semeval=CORPORA / "semeval2016.parquet",
        vast=CORPORA / "vast.parquet",
        vast_train=if_present(DATA, VAST_TRAIN),
    output:
        test_items=STANCE / "items.parquet",
        **stance_tables("sample", "training"),
    params:
        code=code("stance_items"),
        seed=SETTINGS.seed,
        per_corpus=SETTINGS.stance.items_per_corpus,
    log:
        LOGS / "stance_items.log",
    conda:
        ENV
    script:
        "../../scripts/stance_items.py"


rule stance_rate:
    input:
        **stance_tables("sample"),
    output:
        ratings=RATER,
    params:
        code=code("stance_rate"),
        model=named_model,
        per_corpus=lambda wildcards: SETTINGS.stance.rated_by(wildcards.model),
    log:
        LOGS / "stance_rate" / "{model}.log",
    threads: NAMED.threads
    resources:
        hosted=NAMED.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/stance_rate.py"


rule stance_ratings:
    input:
        expand(RATER, model=SETTINGS.stance.raters),
    output:
        table=STANCE / "ratings.parquet",
    log:
        LOGS / "stance_ratings.log",
    conda:
        ENV
    script:
        "../../scripts/gather.py"


rule stance_raters:
    input:
        semeval=CORPORA / "semeval2016.parquet",
        vast=CORPORA / "vast.parquet",
        **stance_tables("sample", "ratings"),
    output:
        **stance_tables("controls", "agreement"),
    params:
        code=code("stance_raters"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_raters.log",
    conda:
        ENV
    script:
        "../../scripts/stance_raters.py"


# The rater's controls on training items: work on a rubric here, and leave the test items alone.
rule stance_rubric:
    input:
        semeval=CORPORA / "semeval2016.parquet",
        vast=CORPORA / "vast.parquet",
        **stance_tables("training"),
    output:
        **stance_tables("rubric_controls"),
    params:
        code=code("stance_rubric"),
        model=entry(SETTINGS.stance.rater),
        size=SETTINGS.stance.development_items,
        **BOOTSTRAP,
    log:
        LOGS / "stance_rubric.log",
    threads: FIRST_RATER.threads
    resources:
        hosted=FIRST_RATER.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/stance_rubric.py"
