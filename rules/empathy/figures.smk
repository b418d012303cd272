"""Empathy: the figures."""


rule empathy_layers:
    input:
        **empathy_tables("probes"),
    output:
        **figure("empathy_layers"),
    params:
        code=code("empathy_layers"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_layers.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_layers.py"


rule empathy_controls:
    input:
        **empathy_tables("controls"),
    output:
        **figure("empathy_controls"),
    params:
        code=code("empathy_controls"),
        own=bool(OWN.concept),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_controls.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_controls.py"


rule empathy_classifier:
    input:
        predictions=expand(PER_FACET / "predictions.parquet", facet=FACETS),
        **empathy_tables("classifier_metrics"),
    output:
        **figure("empathy_classifier"),
    params:
        code=code("empathy_classifier"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_classifier.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_classifier.py"


rule empathy_text_change:
    input:
        **empathy_tables("text_change", "conditions"),
    output:
        **figure("empathy_text_change"),
    params:
        code=code("empathy_text_change"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_text_change.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_text_change.py"


rule empathy_dose_response:
    input:
        **empathy_tables("scores", "generations", "controls"),
    output:
        **figure("empathy_dose_response"),
    params:
        code=code("empathy_dose_response"),
        notice=SETTINGS.notice("empathy"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_dose_response.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_dose_response.py"


rule empathy_specificity:
    input:
        **empathy_tables("effects", "controls"),
    output:
        **figure("empathy_specificity"),
    params:
        code=code("empathy_specificity"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_specificity.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_specificity.py"


rule empathy_ablation:
    input:
        **empathy_tables("effects", "controls", "conditions"),
    output:
        **figure("empathy_ablation"),
    params:
        code=code("empathy_ablation"),
        notice=SETTINGS.notice("empathy"),
    log:
        LOGS / "empathy_ablation.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy_ablation.py"
