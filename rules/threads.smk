"""Threads: build trees, label, train, force tags."""

THREADS = RESULTS / "threads"
LABELLER = THREADS / "labeller"
RUNS = THREADS / "runs"
RUN = RUNS / "{model}" / "{setting}" / "{seed}"
MAIN_SETTING = "own" if OWN.threads else "event_out"
C3T_RUN = RUNS / "c3t" / MAIN_SETTING / "{seed}"
PROMPTED = THREADS / "prompted" / "{model}.parquet"
SEEDS = range(SETTINGS.seed, SETTINGS.seed + (1 if OWN.threads_model else SETTINGS.threads.seeds))
TRAINED = [("c3t", "own", s) for s in SEEDS] if OWN.threads else SETTINGS.threads.runs(SETTINGS.seed)
LABELLING = SETTINGS.threads.labeller
FINE_TUNING = SETTINGS.threads.fine_tuning if SETTINGS.threads.fine_tuning.enabled else None
threads_tables, labeller_tables = tables_in(THREADS), tables_in(LABELLER)
FOREST = threads_tables("posts", "splits", "labels", "embeddings")
READS = SETTINGS.model(SETTINGS.threads.encoder).id + ("'s tokens" if FINE_TUNING else "'s embeddings")
# On a user's posts the labeller also reads those of PHEME that it is fitted on.
LABELLER_POSTS = (labeller_tables if OWN.threads else threads_tables)("posts")
GIVEN = [THREADS / "given_labels.parquet"] if OWN.threads else []

COMPARISONS = [
    FIGURES / "threads_ablations.png",
    FIGURES / "threads_attribution_depth.png",
    FIGURES / "threads_llm_context.png",
]
THREADS_EXHIBITS = [
    THREADS / "label_quality.parquet",
    FIGURES / "threads_calibration.png",
    FIGURES / "threads_models.png",
    *([] if OWN.threads else COMPARISONS),
    FIGURES / "threads_planted.png",
    FIGURES / "threads_effects.png",
    THREADS / "overlap.parquet",
    FIGURES / "threads_subgroups.png",
    FIGURES / "threads_case.png",
    THREADS / "examples.parquet",
    THREADS / "counts.parquet",
]


include: "threads/trees.smk"
include: "threads/labels.smk"
include: "threads/models.smk"
include: "threads/effects.smk"
include: "threads/figures.smk"
include: "threads/words.smk"


if OWN.threads:

    include: "threads/own.smk"


rule threads:
    input:
        THREADS_EXHIBITS,
        THREADS / "findings.parquet",
        [] if OWN.threads else THREADS / "evidence.parquet",
