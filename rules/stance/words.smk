"""Stance: what the report says in words."""


rule stance_excerpts:
    input:
        ratings=INDEX,
        predictions=ZERO_SHOT if HAS_GOLD else [],
        **stance_tables("sample"),
    output:
        **stance_tables("examples"),
    params:
        code=code("stance_excerpts"),
    log:
        LOGS / "stance_excerpts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_excerpts.py"


rule stance_findings:
    input:
        STANCE_EXHIBITS,
    output:
        **stance_tables("findings"),
    params:
        code=code("stance_findings"),
    log:
        LOGS / "stance_findings.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_findings.py"
