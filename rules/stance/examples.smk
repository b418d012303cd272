"""Stance: the examples that the report quotes."""


rule stance_excerpts:
    input:
        ratings=INDEX,
        predictions=ZERO_SHOT if HAS_GOLD else [],
        **stance_tables("sample"),
    output:
        **stance_tables("examples"),
    params:
        code=code("stance/excerpts"),
    log:
        LOGS / "stance_excerpts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance/excerpts.py"
