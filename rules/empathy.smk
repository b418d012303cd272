"""Empathy: probe, steer, judge, control."""

EMPATHY = RESULTS / "empathy"
PER_MODEL = EMPATHY / "models" / "{model}"
JUDGE = RoleNeeds(lambda wildcards: wildcards.judge)
EMPATHY_EXHIBITS = [
    FIGURES / "empathy_layers.png",
    FIGURES / "empathy_dose_response.png",
    EMPATHY / "controls.parquet",
    EMPATHY / "counts.parquet",
]


rule empathy:
    input:
        EMPATHY_EXHIBITS,
        EMPATHY / "evidence.parquet",


rule empathy_items:
    input:
        epitome=CORPORA / "epitome.parquet",
    output:
        probe_items=EMPATHY / "items.parquet",
    params:
        code=code("empathy_items"),
        seed=SETTINGS.seed,
        per_level=SETTINGS.empathy.items_per_level,
    log:
        LOGS / "empathy_items.log",
    conda:
        ENV
    script:
        "../scripts/empathy_items.py"


rule empathy_prompts:
    input:
        esconv=CORPORA / "esconv.parquet",
    output:
        prompts=EMPATHY / "prompts.parquet",
    params:
        code=code("empathy_prompts"),
        seed=SETTINGS.seed,
        settings=SETTINGS.empathy.prompts.model_dump(),
    log:
        LOGS / "empathy_prompts.log",
    conda:
        ENV
    script:
        "../scripts/empathy_prompts.py"


rule empathy_surface:
    input:
        probe_items=EMPATHY / "items.parquet",
    output:
        surface=EMPATHY / "surface.parquet",
    params:
        code=code("empathy_surface"),
        encoders=[entry(name) for name in SETTINGS.empathy.surface_encoders],
    log:
        LOGS / "empathy_surface.log",
    threads: model_threads
    resources:
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../scripts/empathy_surface.py"


rule empathy_activations:
    input:
        probe_items=EMPATHY / "items.parquet",
    output:
        activations=PER_MODEL / "activations.parquet",
    params:
        code=code("empathy_activations"),
        model=named_model,
    log:
        LOGS / "empathy_activations" / "{model}.log",
    threads: model_threads
    resources:
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../scripts/empathy_activations.py"


rule empathy_probes:
    input:
        probe_items=EMPATHY / "items.parquet",
        surface=EMPATHY / "surface.parquet",
        activations=PER_MODEL / "activations.parquet",
    output:
        probes=PER_MODEL / "probes.parquet",
        decoding=PER_MODEL / "decoding.parquet",
    params:
        code=code("empathy_probes"),
        **BOOTSTRAP,
        settings=SETTINGS.empathy.probes.model_dump(),
        shuffles=SETTINGS.empathy.shuffles,
    log:
        LOGS / "empathy_probes" / "{model}.log",
    conda:
        ENV
    script:
        "../scripts/empathy_probes.py"


# Apart from the probes' null and intervals, so that more shuffles or draws repeat no steering.
rule empathy_directions:
    input:
        probe_items=EMPATHY / "items.parquet",
        surface=EMPATHY / "surface.parquet",
        activations=PER_MODEL / "activations.parquet",
    output:
        directions=PER_MODEL / "directions.parquet",
    params:
        code=code("empathy_directions"),
        settings=SETTINGS.empathy.probes.model_dump(),
    log:
        LOGS / "empathy_directions" / "{model}.log",
    conda:
        ENV
    script:
        "../scripts/empathy_directions.py"


rule empathy_steering:
    input:
        prompts=EMPATHY / "prompts.parquet",
        directions=PER_MODEL / "directions.parquet",
    output:
        generations=PER_MODEL / "generations.parquet",
    params:
        code=code("empathy_steering"),
        model=named_model,
        settings=SETTINGS.empathy.steering.model_dump(),
    log:
        LOGS / "empathy_steering" / "{model}.log",
    threads: model_threads
    resources:
        batch_size=SETTINGS.batch_size.generation,
    conda:
        ENV
    script:
        "../scripts/empathy_steering.py"


rule empathy_by_model:
    input:
        expand(PER_MODEL / "{{table}}.parquet", model=SETTINGS.empathy.models),
    output:
        table=EMPATHY / "{table}.parquet",
    wildcard_constraints:
        table="probes|decoding|generations",
    log:
        LOGS / "empathy_by_model" / "{table}.log",
    conda:
        ENV
    script:
        "../scripts/gather.py"


rule empathy_judge:
    input:
        prompts=EMPATHY / "prompts.parquet",
        generations=PER_MODEL / "generations.parquet",
    output:
        scores=PER_MODEL / "judges" / "{judge}.parquet",
    params:
        code=code("empathy_judge"),
        model=lambda wildcards: entry(wildcards.judge),
    log:
        LOGS / "empathy_judge" / "{model}" / "{judge}.log",
    threads: JUDGE.threads
    resources:
        hosted=JUDGE.hosted,
        batch_size=SETTINGS.batch_size.scoring,
    conda:
        ENV
    script:
        "../scripts/empathy_judge.py"


rule empathy_scores:
    input:
        expand(
            PER_MODEL / "judges" / "{judge}.parquet",
            model=SETTINGS.empathy.models,
            judge=SETTINGS.empathy.judges,
        ),
    output:
        table=EMPATHY / "scores.parquet",
    log:
        LOGS / "empathy_scores.log",
    conda:
        ENV
    script:
        "../scripts/gather.py"


rule empathy_controls:
    input:
        scores=EMPATHY / "scores.parquet",
        generations=EMPATHY / "generations.parquet",
        prompts=EMPATHY / "prompts.parquet",
    output:
        controls=EMPATHY / "controls.parquet",
    params:
        code=code("empathy_controls"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_controls.log",
    conda:
        ENV
    script:
        "../scripts/empathy_controls.py"


rule empathy_evidence:
    input:
        decoding=EMPATHY / "decoding.parquet",
        controls=EMPATHY / "controls.parquet",
        scores=EMPATHY / "scores.parquet",
        generations=EMPATHY / "generations.parquet",
    output:
        evidence=EMPATHY / "evidence.parquet",
    params:
        code=code("empathy_evidence"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_evidence.log",
    conda:
        ENV
    script:
        "../scripts/empathy_evidence.py"


rule empathy_counts:
    input:
        esconv=CORPORA / "esconv.parquet",
        activations=expand(PER_MODEL / "activations.parquet", model=SETTINGS.empathy.models),
        generations=EMPATHY / "generations.parquet",
        scores=EMPATHY / "scores.parquet",
    output:
        counts=EMPATHY / "counts.parquet",
    params:
        code=code("empathy_counts"),
        min_words=SETTINGS.empathy.prompts.min_words,
    log:
        LOGS / "empathy_counts.log",
    conda:
        ENV
    script:
        "../scripts/empathy_counts.py"


rule empathy_layers:
    input:
        probes=EMPATHY / "probes.parquet",
    output:
        **figure("empathy_layers"),
    params:
        code=code("empathy_layers"),
        sample_data=SETTINGS.sample_data,
    log:
        LOGS / "empathy_layers.log",
    conda:
        ENV
    script:
        "../scripts/empathy_layers.py"


rule empathy_dose_response:
    input:
        scores=EMPATHY / "scores.parquet",
        generations=EMPATHY / "generations.parquet",
        controls=EMPATHY / "controls.parquet",
    output:
        **figure("empathy_dose_response"),
    params:
        code=code("empathy_dose_response"),
        sample_data=SETTINGS.sample_data,
        **BOOTSTRAP,
    log:
        LOGS / "empathy_dose_response.log",
    conda:
        ENV
    script:
        "../scripts/empathy_dose_response.py"
