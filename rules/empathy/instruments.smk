"""Empathy: the classifier and the judges, and their scores."""


rule empathy_splits:
    input:
        epitome=CORPORA / "epitome.parquet",
    output:
        **empathy_tables("splits"),
    params:
        code=code("empathy_splits"),
        seed=SETTINGS.seed,
    log:
        LOGS / "empathy_splits.log",
    conda:
        ENV
    script:
        "../../scripts/empathy_splits.py"


rule empathy_pairs:
    input:
        **empathy_tables("splits"),
    output:
        **empathy_tables("pairs"),
    params:
        code=code("empathy_pairs"),
        seed=SETTINGS.seed,
        most=SETTINGS.empathy.matched_pairs,
    log:
        LOGS / "empathy_pairs.log",
    conda:
        ENV
    script:
        "../../scripts/empathy_pairs.py"


rule empathy_train:
    input:
        **empathy_tables("splits"),
    output:
        weights=PER_FACET / "weights.safetensors",
        **tables_in(PER_FACET)("history", "predictions"),
    params:
        code=code("empathy_train"),
        seed=SETTINGS.seed,
        encoder=entry(SETTINGS.empathy.classifier.encoder),
        settings=SETTINGS.empathy.classifier.model_dump(),
    log:
        LOGS / "empathy_train" / "{facet}.log",
    threads: model_threads
    resources:
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/empathy_train.py"


rule empathy_classifier_metrics:
    input:
        probe_items=EMPATHY / "items.parquet",
        history=expand(PER_FACET / "history.parquet", facet=FACETS),
        predictions=expand(PER_FACET / "predictions.parquet", facet=FACETS),
        **empathy_tables("splits"),
    output:
        **empathy_tables("classifier_metrics"),
    params:
        code=code("empathy_classifier_metrics"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_classifier_metrics.log",
    conda:
        ENV
    script:
        "../../scripts/empathy_classifier_metrics.py"


# The history is an input so that the scores record how the classifier was trained.
rule empathy_classify:
    input:
        history=expand(PER_FACET / "history.parquet", facet=FACETS),
        **{facet: str(PER_FACET / "weights.safetensors").format(facet=facet) for facet in FACETS},
        **empathy_tables("prompts", "generations", "pairs"),
    output:
        **tables_in(INSTRUMENTS / CLASSIFIER)("scores", "pair_scores"),
    params:
        code=code("empathy_classify"),
        encoder=entry(SETTINGS.empathy.classifier.encoder),
    log:
        LOGS / "empathy_classify.log",
    threads: model_threads
    resources:
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/empathy_classify.py"


rule empathy_judge:
    input:
        **empathy_tables("prompts", "generations", "pairs"),
    output:
        **tables_in(INSTRUMENTS / "{judge}")("scores", "pair_scores"),
    wildcard_constraints:
        judge="|".join(map(re.escape, SETTINGS.empathy.judges)),
    params:
        code=code("empathy_judge"),
        seed=SETTINGS.seed,
        model=lambda wildcards: entry(wildcards.judge),
        position=lambda wildcards: SETTINGS.empathy.judges.index(wildcards.judge),
        replies=lambda wildcards: SETTINGS.empathy.replies_shown_to(wildcards.judge),
    log:
        LOGS / "empathy_judge" / "{judge}.log",
    threads: JUDGE.threads
    resources:
        hosted=JUDGE.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../../scripts/empathy_judge.py"


rule empathy_scores:
    input:
        expand(INSTRUMENTS / "{name}" / "{{table}}.parquet", name=[CLASSIFIER, *SETTINGS.empathy.judges]),
    output:
        table=EMPATHY / "{table}.parquet",
    wildcard_constraints:
        table="scores|pair_scores",
    log:
        LOGS / "empathy_scores" / "{table}.log",
    conda:
        ENV
    script:
        "../../scripts/gather.py"
