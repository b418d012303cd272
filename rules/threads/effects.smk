"""Threads: the effects, their checks, the evidence for each claim, and the report's tables."""

from undertone.papers.threads.study import effect_models
from undertone.papers.threads.variants import FORECASTER

FORECAST_RUN = RUNS / FORECASTER / MAIN_SETTING / "{seed}"
# The runs that show whether the counterfactual term acts. Without its ablation nothing asks.
HAS_ABLATION = "no_counterfactual" in SETTINGS.threads.ablations
TERM_RUNS = [(model, seed) for model in ("c3t", "no_counterfactual") for seed in SEEDS]


rule threads_counterfactuals:
    input:
        **TREE_MODEL_INPUTS,
        weights=input_if_given(OWN.threads_model) or C3T_RUN / "weights.safetensors",
        history=[] if OWN.threads_model else C3T_RUN / "history.parquet",
    output:
        effects=C3T_RUN / "post_effects.parquet",
        attributions=C3T_RUN / "attributions.parquet",
    params:
        code=code("threads/counterfactuals"),
        estimator="c3t",
        setting=MAIN_SETTING,
        labeller=LABELLING.kind,
        k=SETTINGS.threads.hops,
    log:
        LOGS / "threads_counterfactuals" / "{seed}.log",
    resources:
        **tree_model_needs(minutes=30),
    conda:
        ENV
    script:
        "../../scripts/threads/counterfactuals.py"


rule threads_forecast_counterfactuals:
    input:
        **TREE_MODEL_INPUTS,
        weights=FORECAST_RUN / "weights.safetensors",
        history=FORECAST_RUN / "history.parquet",
    output:
        effects=FORECAST_RUN / "post_effects.parquet",
    params:
        code=code("threads/counterfactuals"),
        estimator=FORECASTER,
        setting=MAIN_SETTING,
        labeller=LABELLING.kind,
        k=SETTINGS.threads.hops,
    log:
        LOGS / "threads_forecast_counterfactuals" / "{seed}.log",
    resources:
        **tree_model_needs(minutes=30),
    conda:
        ENV
    script:
        "../../scripts/threads/counterfactuals.py"


rule threads_effects:
    input:
        post_effects=expand(
            RUNS / "{model}" / MAIN_SETTING / "{seed}" / "post_effects.parquet",
            model=effect_models(SETTINGS),
            seed=SEEDS,
        ),
        **threads_tables("posts", "labels"),
    output:
        **threads_tables("effects", "overlap"),
    params:
        code=code("threads/effects"),
        labeller=LABELLING.kind,
        k=SETTINGS.threads.hops,
        **BOOTSTRAP,
    log:
        LOGS / "threads_effects.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/threads/effects.py"


rule threads_planted:
    output:
        **threads_tables("planted"),
    params:
        code=code("threads/planted"),
        size=SETTINGS.threads.planted_threads,
        window=SETTINGS.threads.window,
        k=SETTINGS.threads.hops,
        network=SETTINGS.threads.network.model_dump(),
        loss=SETTINGS.threads.loss.model_dump(),
        **BOOTSTRAP,
    log:
        LOGS / "threads_planted.log",
    resources:
        **cpu_needs(minutes=60, preload="torch"),
    conda:
        ENV
    script:
        "../../scripts/threads/planted.py"


rule threads_term:
    input:
        **TREE_MODEL_INPUTS,
        weights=[RUNS / model / MAIN_SETTING / str(seed) / "weights.safetensors" for model, seed in TERM_RUNS],
    output:
        **threads_tables("counterfactual_term"),
    params:
        code=code("threads/term"),
        runs=TERM_RUNS,
        setting=MAIN_SETTING,
        labeller=LABELLING.kind,
        gamma=SETTINGS.threads.loss.gamma,
    log:
        LOGS / "threads_term.log",
    resources:
        **tree_model_needs(minutes=30),
    conda:
        ENV
    script:
        "../../scripts/threads/term.py"


rule threads_evidence:
    input:
        post_effects=expand(FORECAST_RUN / "post_effects.parquet", seed=SEEDS),
        term=[THREADS / "counterfactual_term.parquet"] if HAS_ABLATION else [],
        **threads_tables("posts", "graded", "effects", "planted", "label_quality"),
    output:
        **threads_tables("evidence"),
    params:
        code=code("threads/evidence"),
        labeller=LABELLING.kind,
        k=SETTINGS.threads.hops,
        baselines=SETTINGS.threads.baselines,
        **BOOTSTRAP,
    log:
        LOGS / "threads_evidence.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/threads/evidence.py"


rule threads_counts:
    input:
        confidences=CONFIDENCES,
        **threads_tables("dropped", "posts", "splits", "labels", "predictions"),
    output:
        **threads_tables("counts"),
    params:
        code=code("threads/counts"),
    log:
        LOGS / "threads_counts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/counts.py"


rule threads_excerpts:
    input:
        predictions=expand(C3T_RUN / "predictions.parquet", seed=SETTINGS.seed),
        **threads_tables("posts", "labels"),
    output:
        **threads_tables("examples"),
    params:
        code=code("threads/excerpts"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_excerpts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/excerpts.py"
