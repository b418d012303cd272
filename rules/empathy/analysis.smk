"""Empathy: controls, effects and the evidence for the ledger."""


rule empathy_controls:
    input:
        **empathy_tables("scores", "pair_scores", "generations", "prompts"),
    output:
        **empathy_tables("controls"),
    params:
        code=code("empathy/controls"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_controls.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/controls.py"


rule empathy_effects:
    input:
        **empathy_tables("scores", "generations", "controls"),
    output:
        **empathy_tables("effects", "steering", "prompting", "agreement"),
    params:
        code=code("empathy/effects"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_effects.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/effects.py"


rule empathy_evidence:
    input:
        **empathy_tables("decoding", "controls", "agreement", "text_change", "effects"),
        **empathy_tables("conditions", "disturbance"),
        preferences=PANEL_RESULTS,
    output:
        **empathy_tables("evidence"),
    params:
        code=code("empathy/evidence"),
    log:
        LOGS / "empathy_evidence.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/evidence.py"


rule empathy_counts:
    input:
        **(empathy_tables("dropped") if OWN.concept else {"esconv": CORPORA / "esconv.parquet"}),
        **{
            name: expand(path, model=SETTINGS.empathy.models)
            for name, path in (model_tables("activations") | COMPLETION_TABLES).items()
        },
        **empathy_tables("generations", "disturbance", "scores", "pair_scores"),
    output:
        **empathy_tables("counts"),
    params:
        code=code("empathy/counts"),
        min_words=SETTINGS.empathy.prompts.min_words,
    log:
        LOGS / "empathy_counts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/counts.py"
