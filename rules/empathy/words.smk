"""Empathy: what the report says in words."""


rule empathy_excerpts:
    input:
        **empathy_tables("generations", "prompts"),
    output:
        **empathy_tables("examples"),
    params:
        code=code("empathy_excerpts"),
    log:
        LOGS / "empathy_excerpts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_excerpts.py"


rule empathy_findings:
    input:
        EMPATHY_EXHIBITS,
    output:
        **empathy_tables("findings"),
    params:
        code=code("empathy_findings"),
    log:
        LOGS / "empathy_findings.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_findings.py"
