"""Threads: build trees, label, train, force tags."""

THREADS = RESULTS / "threads"
LABELLER = THREADS / "labeller"
RUN = THREADS / "runs" / "{model}" / "{setting}" / "{seed}"
C3T_RUN = THREADS / "runs" / "c3t" / "event_out" / "{seed}"
SEEDS = range(SETTINGS.seed, SETTINGS.seed + SETTINGS.threads.seeds)
FOREST = {name: THREADS / f"{name}.parquet" for name in ("posts", "splits", "labels", "embeddings")}
TEACHER = RoleNeeds(lambda wildcards: SETTINGS.threads.labeller.teacher)
THREADS_EXHIBITS = [
    FIGURES / "threads_models.png",
    FIGURES / "threads_effects.png",
    THREADS / "label_quality.parquet",
    THREADS / "counts.parquet",
]


include: "threads/labels.smk"
include: "threads/models.smk"
include: "threads/figures.smk"


rule threads:
    input:
        THREADS_EXHIBITS,
