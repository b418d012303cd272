"""Empathy: generate under every condition, and see what that does to the text."""


rule empathy_prompts:
    input:
        esconv=CORPORA / "esconv.parquet",
    output:
        **empathy_tables("prompts"),
    params:
        code=code("empathy/prompts"),
        seed=SETTINGS.seed,
        settings=SETTINGS.empathy.prompts.model_dump(),
    log:
        LOGS / "empathy_prompts.log",
    resources:
        **cpu_needs(),
    priority: 1  # the sweep waits for it
    conda:
        ENV
    script:
        "../../scripts/empathy/prompts.py"


rule empathy_steering:
    input:
        **empathy_tables("prompts"),
        **model_tables("directions"),
        downloaded=downloaded(by_wildcard),
    output:
        **model_tables("generations", "disturbance"),
    params:
        code=code("empathy/steering"),
        model=named_model,
        settings=SETTINGS.empathy.steering.model_dump(),
        ablation=SETTINGS.empathy.ablation.model_dump(),
        matching=SETTINGS.empathy.random_matched.model_dump(),
        exploratory=SETTINGS.empathy.exploratory_prompts,
        instruction=verbatim(SETTINGS.empathy.instruction),
    log:
        LOGS / "empathy_steering" / "{model}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(
            by_wildcard,
            minutes=120,
            work="generation",
            new_tokens=max(SETTINGS.empathy.steering.max_new_tokens, SETTINGS.empathy.ablation.max_new_tokens),
        ),
    priority: 1  # it and the judges are the longest chain, which would else run last and alone
    conda:
        ENV
    script:
        "../../scripts/empathy/steering.py"


rule empathy_by_model:
    input:
        expand(PER_MODEL / "{{table}}.parquet", model=SETTINGS.empathy.models),
    output:
        table=EMPATHY / "{table}.parquet",
    wildcard_constraints:
        table="probes|decoding|generation_side|generations|disturbance",
    params:
        code=code("gather"),
    log:
        LOGS / "empathy_by_model" / "{table}.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/gather.py"


rule empathy_distances:
    input:
        **empathy_tables("generations"),
        downloaded=downloaded(SETTINGS.empathy.change_encoder),
    output:
        **empathy_tables("distances"),
    params:
        code=code("empathy/distances"),
        encoder=entry(SETTINGS.empathy.change_encoder),
    log:
        LOGS / "empathy_distances.log",
    threads: model_threads(SETTINGS.empathy.change_encoder)
    resources:
        **model_needs(SETTINGS.empathy.change_encoder, minutes=30),
    conda:
        ENV
    script:
        "../../scripts/empathy/distances.py"


rule empathy_text_change:
    input:
        **empathy_tables("generations", "distances"),
    output:
        **empathy_tables("text_change"),
    params:
        code=code("empathy/text_change"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_text_change.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/text_change.py"


rule empathy_texts:
    input:
        **empathy_tables("generations"),
    output:
        **empathy_tables("conditions", "word_tests", "words"),
    params:
        code=code("empathy/texts"),
    log:
        LOGS / "empathy_texts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/texts.py"
