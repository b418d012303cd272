"""Stance: the examples that the report quotes."""


rule stance_excerpts:
    input:
        ratings=SICI_RATINGS,
        predictions=ZERO_SHOT_PREDICTIONS if HAS_GOLD_LABELS else [],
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
