"""Stance: the figures."""


rule stance_reliability:
    input:
        **stance_tables("controls", "agreement"),
    output:
        **figure("stance_reliability"),
    params:
        code=code("stance_reliability"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_reliability.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_reliability.py"


rule stance_regimes:
    input:
        **stance_tables("outcomes", "fits"),
    output:
        **figure("stance_regimes"),
    params:
        code=code("stance_regimes"),
        notice=SETTINGS.notice("stance"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_regimes.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_regimes.py"


rule stance_proxies:
    input:
        **stance_tables("proxies"),
    output:
        **figure("stance_proxies"),
    params:
        code=code("stance_proxies"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_proxies.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_proxies.py"


rule stance_dimensions:
    input:
        ratings=INDEX,
        **stance_tables("outcomes", "controls"),
    output:
        **figure("stance_dimensions"),
    params:
        code=code("stance_dimensions"),
        notice=SETTINGS.notice("stance"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_dimensions.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_dimensions.py"


rule stance_prediction_mix:
    input:
        **stance_tables("outcomes"),
    output:
        **figure("stance_prediction_mix"),
    params:
        code=code("stance_prediction_mix"),
        notice=SETTINGS.notice("stance"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_prediction_mix.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_prediction_mix.py"


rule stance_errors:
    input:
        **stance_tables("errors"),
    output:
        **figure("stance_errors"),
    params:
        code=code("stance_errors"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_errors.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_errors.py"


rule stance_corpora:
    input:
        **stance_tables("abstention"),
    output:
        **figure("stance_corpora"),
    params:
        code=code("stance_corpora"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_corpora.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_corpora.py"


rule stance_interventions:
    input:
        **stance_tables("changes"),
    output:
        **figure("stance_interventions"),
    params:
        code=code("stance_interventions"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_interventions.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_interventions.py"
