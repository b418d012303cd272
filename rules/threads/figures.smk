"""Threads: the figures."""


rule threads_calibration:
    input:
        **threads_tables("calibration"),
        **labeller_tables("checks"),
    output:
        **figure("threads_calibration"),
    params:
        code=code("threads_calibration"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_calibration.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_calibration.py"


rule threads_models:
    input:
        **threads_tables("metrics", "label_quality"),
    output:
        **figure("threads_models"),
    params:
        code=code("threads_models"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
        baselines=SETTINGS.threads.baselines,
    log:
        LOGS / "threads_models.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_models.py"


rule threads_ablations:
    input:
        **threads_tables("graded", "label_quality"),
    output:
        **figure("threads_ablations"),
    params:
        code=code("threads_ablations"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
        ablations=SETTINGS.threads.ablations,
        **BOOTSTRAP,
    log:
        LOGS / "threads_ablations.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_ablations.py"


rule threads_attribution_depth:
    input:
        **threads_tables("graded", "label_quality"),
    output:
        **figure("threads_attribution_depth"),
    params:
        code=code("threads_attribution_depth"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
        baselines=SETTINGS.threads.baselines,
        **BOOTSTRAP,
    log:
        LOGS / "threads_attribution_depth.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_attribution_depth.py"


rule threads_llm_context:
    input:
        **threads_tables("graded", "label_quality"),
    output:
        **figure("threads_llm_context"),
    params:
        code=code("threads_llm_context"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
        **BOOTSTRAP,
    log:
        LOGS / "threads_llm_context.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_llm_context.py"


rule threads_planted:
    input:
        **threads_tables("planted"),
    output:
        **figure("threads_planted"),
    params:
        code=code("threads_planted"),
        notice=SETTINGS.notice("threads"),
    log:
        LOGS / "threads_planted.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_planted.py"


rule threads_effects:
    input:
        **threads_tables("effects", "label_quality"),
    output:
        **figure("threads_effects"),
    params:
        code=code("threads_effects"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_effects.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_effects.py"


rule threads_subgroups:
    input:
        **threads_tables("effects", "label_quality"),
    output:
        **figure("threads_subgroups"),
    params:
        code=code("threads_subgroups"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_subgroups.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_subgroups.py"


rule threads_case:
    input:
        post_effects=expand(C3T_RUN / "post_effects.parquet", seed=SEEDS),
        attributions=expand(C3T_RUN / "attributions.parquet", seed=SETTINGS.seed),
        **threads_tables("posts", "labels"),
    output:
        **figure("threads_case"),
    params:
        code=code("threads_case"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_case.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_case.py"
