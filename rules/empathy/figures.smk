"""Empathy: the figures."""


rule empathy_figure_layers:
    input:
        **empathy_tables("probes"),
    output:
        **figure("empathy_layers"),
    params:
        code=code("empathy_figure_layers"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_figure_layers.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_figure_layers.py"


rule empathy_figure_controls:
    input:
        **empathy_tables("controls"),
    output:
        **figure("empathy_controls"),
    params:
        code=code("empathy_figure_controls"),
        own=bool(OWN.concept),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_figure_controls.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_figure_controls.py"


rule empathy_figure_classifier:
    input:
        predictions=expand(PER_FACET / "predictions.parquet", facet=FACETS),
        **empathy_tables("classifier_metrics"),
    output:
        **figure("empathy_classifier"),
    params:
        code=code("empathy_figure_classifier"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_figure_classifier.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_figure_classifier.py"


rule empathy_figure_text_change:
    input:
        **empathy_tables("text_change", "conditions"),
    output:
        **figure("empathy_text_change"),
    params:
        code=code("empathy_figure_text_change"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_figure_text_change.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_figure_text_change.py"


rule empathy_figure_dose_response:
    input:
        **empathy_tables("scores", "generations", "controls"),
    output:
        **figure("empathy_dose_response"),
    params:
        code=code("empathy_figure_dose_response"),
        notice=SETTINGS.notice("empathy"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_figure_dose_response.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_figure_dose_response.py"


rule empathy_figure_specificity:
    input:
        **empathy_tables("effects", "controls"),
    output:
        **figure("empathy_specificity"),
    params:
        code=code("empathy_figure_specificity"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_figure_specificity.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_figure_specificity.py"


rule empathy_figure_ablation:
    input:
        **empathy_tables("effects", "controls", "conditions"),
    output:
        **figure("empathy_ablation"),
    params:
        code=code("empathy_figure_ablation"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_figure_ablation.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_figure_ablation.py"
