"""Empathy: each facet's vector, for transformers and for llama.cpp."""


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
