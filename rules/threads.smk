"""Threads: build trees, label, train, force tags."""

THREADS = RESULTS / "threads"
LABELLER = THREADS / "labeller"
RUNS = THREADS / "runs"
RUN = RUNS / "{model}" / "{setting}" / "{seed}"
C3T_RUN = RUNS / "c3t" / "event_out" / "{seed}"
PROMPTED = THREADS / "prompted" / "{model}.parquet"
TRAINED = SETTINGS.threads.runs(SETTINGS.seed)
SEEDS = range(SETTINGS.seed, SETTINGS.seed + SETTINGS.threads.seeds)
LABELLING = SETTINGS.threads.labeller
FINE_TUNING = SETTINGS.threads.fine_tuning if SETTINGS.threads.fine_tuning.enabled else None
threads_tables, labeller_tables = tables_in(THREADS), tables_in(LABELLER)
FOREST = threads_tables("posts", "splits", "labels", "embeddings")

THREADS_EXHIBITS = [
    THREADS / "label_quality.parquet",
    FIGURES / "threads_calibration.png",
    FIGURES / "threads_models.png",
    FIGURES / "threads_ablations.png",
    FIGURES / "threads_attribution_depth.png",
    FIGURES / "threads_llm_context.png",
    FIGURES / "threads_planted.png",
    FIGURES / "threads_effects.png",
    THREADS / "overlap.parquet",
    FIGURES / "threads_subgroups.png",
    FIGURES / "threads_case.png",
    THREADS / "counts.parquet",
]


include: "threads/trees.smk"
include: "threads/labels.smk"
include: "threads/models.smk"
include: "threads/effects.smk"
include: "threads/figures.smk"


rule threads:
    input:
        THREADS_EXHIBITS,
        THREADS / "evidence.parquet",
