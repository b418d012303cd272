"""Empathy: probe the models, and find the directions."""

from undertone.steering.methods import method_file, method_sources

# Only the chosen method counts for reruns: a built-in one as code, and the user's file as an input.
DIRECTION_METHOD = SETTINGS.empathy.direction_method


rule empathy_items:
    input:
        epitome=CORPORA / "epitome.parquet",
    output:
        probe_items=EMPATHY / "items.parquet",
    params:
        code=code("empathy/items"),
        seed=SETTINGS.seed,
        per_level=SETTINGS.empathy.items_per_level,
    log:
        LOGS / "empathy_items.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/items.py"


rule empathy_surface:
    input:
        texts=EMPATHY / "items.parquet",
        downloaded=downloaded(SETTINGS.empathy.surface_encoders),
    output:
        **empathy_tables("surface"),
    params:
        code=code("empathy/surface"),
        encoders=[entry(name) for name in SETTINGS.empathy.surface_encoders],
    log:
        LOGS / "empathy_surface.log",
    threads: model_threads(SETTINGS.empathy.surface_encoders)
    resources:
        **model_needs(SETTINGS.empathy.surface_encoders, minutes=20, gpu=False),
    conda:
        ENV
    script:
        "../../scripts/empathy/surface.py"


rule empathy_activations:
    input:
        probe_items=EMPATHY / "items.parquet",
        downloaded=downloaded(by_wildcard),
    output:
        **model_tables("activations"),
    params:
        code=code("empathy/activations"),
        model=named_model,
    log:
        LOGS / "empathy_activations" / "{model}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(by_wildcard, minutes=30),
    conda:
        ENV
    script:
        "../../scripts/empathy/activations.py"


rule empathy_completions:
    input:
        probe_items=EMPATHY / "items.parquet",
        downloaded=downloaded(by_wildcard),
    output:
        **model_tables("completions", "completion_activations"),
    params:
        code=code("empathy/completions"),
        model=named_model,
        settings=SETTINGS.empathy.completions.model_dump(),
    log:
        LOGS / "empathy_completions" / "{model}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(by_wildcard, minutes=30),
    conda:
        ENV
    script:
        "../../scripts/empathy/completions.py"


use rule empathy_surface as empathy_completion_surface with:
    input:
        texts=PER_MODEL / "completions.parquet",
        downloaded=downloaded(SETTINGS.empathy.surface_encoders),
    output:
        surface=PER_MODEL / "completion_surface.parquet",
    log:
        LOGS / "empathy_completion_surface" / "{model}.log",


rule empathy_probes:
    input:
        probe_items=EMPATHY / "items.parquet",
        **empathy_tables("surface"),
        **model_tables("activations"),
    output:
        **model_tables("probes", "decoding"),
    params:
        code=code("empathy/probes"),
        **BOOTSTRAP,
        settings=SETTINGS.empathy.probes.model_dump(),
        shuffles=SETTINGS.empathy.shuffles,
    log:
        LOGS / "empathy_probes" / "{model}.log",
    resources:
        **cpu_needs(gigabytes=16, minutes=240),
    conda:
        ENV
    script:
        "../../scripts/empathy/probes.py"


rule empathy_generation_side:
    input:
        probe_items=EMPATHY / "items.parquet",
        **empathy_tables("surface"),
        **model_tables("activations"),
        **COMPLETION_TABLES,
    output:
        **model_tables("generation_side"),
    params:
        code=code("empathy/generation_side"),
        **BOOTSTRAP,
        settings=SETTINGS.empathy.probes.model_dump(),
        shuffles=SETTINGS.empathy.shuffles,
    log:
        LOGS / "empathy_generation_side" / "{model}.log",
    resources:
        **cpu_needs(gigabytes=16, minutes=120),
    conda:
        ENV
    script:
        "../../scripts/empathy/generation_side.py"


# Apart from the probes' null and intervals, so that more shuffles or draws repeat no steering.
rule empathy_directions:
    input:
        probe_items=EMPATHY / "items.parquet",
        **empathy_tables("surface"),
        **model_tables("activations"),
        **COMPLETION_TABLES,
        method=input_if_given(method_file(DIRECTION_METHOD)),
    output:
        **model_tables("directions"),
    params:
        code=code("empathy/directions", *method_sources([DIRECTION_METHOD])),
        method=verbatim(DIRECTION_METHOD),
        seed=SETTINGS.seed,
        settings=SETTINGS.empathy.probes.model_dump(),
        random=SETTINGS.empathy.ablation.random_directions,
        covariance=SETTINGS.empathy.random_matched.directions,
    log:
        LOGS / "empathy_directions" / "{model}.log",
    resources:
        **cpu_needs(gigabytes=16, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/empathy/directions.py"
