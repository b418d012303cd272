"""Empathy: the classifier and the judges, and their scores."""


rule empathy_splits:
    input:
        epitome=CORPORA / "epitome.parquet",
    output:
        **empathy_tables("splits"),
    params:
        code=code("empathy/splits"),
        seed=SETTINGS.seed,
    log:
        LOGS / "empathy_splits.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/splits.py"


rule empathy_pairs:
    input:
        **empathy_tables("splits"),
    output:
        **empathy_tables("pairs"),
    params:
        code=code("empathy/pairs"),
        seed=SETTINGS.seed,
        most=SETTINGS.empathy.matched_pairs,
    log:
        LOGS / "empathy_pairs.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/pairs.py"


rule empathy_train:
    input:
        **empathy_tables("splits"),
        downloaded=downloaded(SETTINGS.empathy.classifier.encoder),
    output:
        weights=PER_FACET / "weights.safetensors",
        **tables_in(PER_FACET)("history", "predictions"),
    params:
        code=code("empathy/train"),
        seed=SETTINGS.seed,
        encoder=entry(SETTINGS.empathy.classifier.encoder),
        settings=SETTINGS.empathy.classifier.model_dump(),
    log:
        LOGS / "empathy_train" / "{facet}.log",
    threads: model_threads(SETTINGS.empathy.classifier.encoder)
    resources:
        **model_needs(SETTINGS.empathy.classifier.encoder, minutes=60, work="fine_tuning"),
    conda:
        ENV
    script:
        "../../scripts/empathy/train.py"


rule empathy_classifier_metrics:
    input:
        probe_items=EMPATHY / "items.parquet",
        history=expand(PER_FACET / "history.parquet", facet=FACETS),
        predictions=expand(PER_FACET / "predictions.parquet", facet=FACETS),
        **empathy_tables("splits"),
    output:
        **empathy_tables("classifier_metrics"),
    params:
        code=code("empathy/classifier_metrics"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_classifier_metrics.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/classifier_metrics.py"


# The history is an input so that the scores record how the classifier was trained.
rule empathy_classify:
    input:
        history=expand(PER_FACET / "history.parquet", facet=FACETS),
        **{facet: str(PER_FACET / "weights.safetensors").format(facet=facet) for facet in FACETS},
        **empathy_tables("prompts", "generations", "pairs"),
        downloaded=downloaded(SETTINGS.empathy.classifier.encoder),
    output:
        **tables_in(INSTRUMENTS / CLASSIFIER)("scores", "pair_scores"),
    params:
        code=code("empathy/classify"),
        encoder=entry(SETTINGS.empathy.classifier.encoder),
    log:
        LOGS / "empathy_classify.log",
    threads: model_threads(SETTINGS.empathy.classifier.encoder)
    resources:
        **model_needs(SETTINGS.empathy.classifier.encoder, minutes=30),
    conda:
        ENV
    script:
        "../../scripts/empathy/classify.py"


rule empathy_judge:
    input:
        **empathy_tables("prompts", "generations", "pairs"),
        downloaded=downloaded(by_wildcard),
    output:
        **tables_in(INSTRUMENTS / "{model}")("scores", "pair_scores"),
    wildcard_constraints:
        model=name_pattern(SETTINGS.empathy.judges, hosted=False),
    params:
        code=code("empathy/judge"),
        seed=SETTINGS.seed,
        model=named_model,
        position=lambda wildcards: SETTINGS.empathy.judges.index(wildcards.model),
        replies=lambda wildcards: SETTINGS.empathy.replies_shown_to(wildcards.model),
    log:
        LOGS / "empathy_judge" / "{model}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(by_wildcard, minutes=120),
    conda:
        ENV
    script:
        "../../scripts/empathy/judge.py"


use rule empathy_judge as empathy_judge_hosted with:
    wildcard_constraints:
        model=name_pattern(SETTINGS.empathy.judges, hosted=True),
    localrule: True


rule empathy_scores:
    input:
        expand(INSTRUMENTS / "{name}" / "{{table}}.parquet", name=INSTRUMENT_NAMES),
    output:
        table=EMPATHY / "{table}.parquet",
    wildcard_constraints:
        table="scores|pair_scores",
    params:
        code=code("gather"),
    log:
        LOGS / "empathy_scores" / "{table}.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/gather.py"
