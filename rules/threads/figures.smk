"""Threads: the figures."""


rule threads_figure_calibration:
    input:
        **threads_tables("calibration"),
        **labeller_tables("checks"),
    output:
        **figure("threads_calibration"),
    params:
        code=code("threads_figure_calibration"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_figure_calibration.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_figure_calibration.py"


rule threads_figure_models:
    input:
        **threads_tables("metrics", "label_quality"),
    output:
        **figure("threads_models"),
    params:
        code=code("threads_figure_models"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
        baselines=SETTINGS.threads.baselines,
    log:
        LOGS / "threads_figure_models.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_figure_models.py"


rule threads_figure_ablations:
    input:
        **threads_tables("graded", "label_quality"),
    output:
        **figure("threads_ablations"),
    params:
        code=code("threads_figure_ablations"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
        ablations=SETTINGS.threads.ablations,
        **BOOTSTRAP,
    log:
        LOGS / "threads_figure_ablations.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_figure_ablations.py"


rule threads_figure_attribution_depth:
    input:
        **threads_tables("graded", "label_quality"),
    output:
        **figure("threads_attribution_depth"),
    params:
        code=code("threads_figure_attribution_depth"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
        baselines=SETTINGS.threads.baselines,
        **BOOTSTRAP,
    log:
        LOGS / "threads_figure_attribution_depth.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_figure_attribution_depth.py"


rule threads_figure_llm_context:
    input:
        **threads_tables("graded", "label_quality"),
    output:
        **figure("threads_llm_context"),
    params:
        code=code("threads_figure_llm_context"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
        **BOOTSTRAP,
    log:
        LOGS / "threads_figure_llm_context.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_figure_llm_context.py"


rule threads_figure_planted:
    input:
        **threads_tables("planted"),
    output:
        **figure("threads_planted"),
    params:
        code=code("threads_figure_planted"),
        notice=SETTINGS.notice("threads"),
    log:
        LOGS / "threads_figure_planted.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_figure_planted.py"


rule threads_figure_effects:
    input:
        **threads_tables("effects", "label_quality"),
    output:
        **figure("threads_effects"),
    params:
        code=code("threads_figure_effects"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_figure_effects.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_figure_effects.py"


rule threads_figure_subgroups:
    input:
        **threads_tables("effects", "label_quality"),
    output:
        **figure("threads_subgroups"),
    params:
        code=code("threads_figure_subgroups"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_figure_subgroups.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_figure_subgroups.py"


rule threads_figure_case:
    input:
        post_effects=expand(C3T_RUN / "post_effects.parquet", seed=SEEDS),
        attributions=expand(C3T_RUN / "attributions.parquet", seed=SETTINGS.seed),
        **threads_tables("posts", "labels"),
    output:
        **figure("threads_case"),
    params:
        code=code("threads_figure_case"),
        notice=SETTINGS.notice("threads"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_figure_case.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads_figure_case.py"
