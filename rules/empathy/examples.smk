"""Empathy: the examples that the report quotes."""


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
