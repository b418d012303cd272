"""Empathy: controls, effects, the evidence for the ledger, and what else the report shows."""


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
        esconv=CORPORA / "esconv.parquet",
        **{
            name: expand(path, model=SETTINGS.empathy.models)
            for name, path in (model_tables("activations") | COMPLETION_TABLES).items()
        },
        **empathy_tables("generations", "disturbance", "scores", "pair_scores"),
    output:
        **empathy_tables("counts"),
    params:
        code=code("empathy/counts"),
    log:
        LOGS / "empathy_counts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/counts.py"


rule empathy_excerpts:
    input:
        **empathy_tables("generations", "prompts"),
    output:
        **empathy_tables("examples"),
    params:
        code=code("empathy/excerpts"),
    log:
        LOGS / "empathy_excerpts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/excerpts.py"


# A folder, as which files it gets depends on the results.
rule empathy_export:
    input:
        directions=expand(PER_MODEL / "directions.parquet", model=SETTINGS.empathy.models),
        **empathy_tables("probes", "effects"),
    output:
        **empathy_tables("exports"),
        folder=directory(EXPORT),
    params:
        code=code("empathy/export"),
    log:
        LOGS / "empathy_export.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/export.py"
