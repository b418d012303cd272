"""Stance: the figures."""


rule stance_figure_reliability:
    input:
        **stance_tables("controls", "agreement"),
    output:
        **figure("stance_reliability"),
    params:
        code=code("stance_figure_reliability"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_figure_reliability.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_figure_reliability.py"


rule stance_figure_regimes:
    input:
        **stance_tables("outcomes", "fits"),
    output:
        **figure("stance_regimes"),
    params:
        code=code("stance_figure_regimes"),
        notice=SETTINGS.notice("stance"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_figure_regimes.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_figure_regimes.py"


rule stance_figure_proxies:
    input:
        **stance_tables("proxies"),
    output:
        **figure("stance_proxies"),
    params:
        code=code("stance_figure_proxies"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_figure_proxies.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_figure_proxies.py"


rule stance_figure_dimensions:
    input:
        ratings=INDEX,
        **stance_tables("outcomes", "controls"),
    output:
        **figure("stance_dimensions"),
    params:
        code=code("stance_figure_dimensions"),
        notice=SETTINGS.notice("stance"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_figure_dimensions.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_figure_dimensions.py"


rule stance_figure_prediction_mix:
    input:
        **stance_tables("outcomes"),
    output:
        **figure("stance_prediction_mix"),
    params:
        code=code("stance_figure_prediction_mix"),
        notice=SETTINGS.notice("stance"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_figure_prediction_mix.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_figure_prediction_mix.py"


rule stance_figure_errors:
    input:
        **stance_tables("errors"),
    output:
        **figure("stance_errors"),
    params:
        code=code("stance_figure_errors"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_figure_errors.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_figure_errors.py"


rule stance_figure_corpora:
    input:
        **stance_tables("abstention"),
    output:
        **figure("stance_corpora"),
    params:
        code=code("stance_figure_corpora"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_figure_corpora.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_figure_corpora.py"


rule stance_figure_interventions:
    input:
        **stance_tables("changes"),
    output:
        **figure("stance_interventions"),
    params:
        code=code("stance_figure_interventions"),
        notice=SETTINGS.notice("stance"),
    log:
        LOGS / "stance_figure_interventions.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance_figure_interventions.py"
