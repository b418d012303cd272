"""Threads: build trees, label, train, force tags."""

from undertone.runtime.fingerprint import fingerprint
from undertone.threads.study import main_setting, training_seeds

THREADS = RESULTS / "threads"
LABELLER = THREADS / "labeller"
RUNS = THREADS / "runs"
RUN = RUNS / "{model}" / "{setting}" / "{seed}"
MAIN_SETTING = main_setting(SETTINGS)
C3T_RUN = RUNS / "c3t" / MAIN_SETTING / "{seed}"
PROMPTED = THREADS / "prompted" / "{model}.parquet"
SEEDS = training_seeds(SETTINGS, SETTINGS.threads)
TRAINED = [("c3t", "own", s) for s in SEEDS] if OWN.threads else SETTINGS.threads.runs(SETTINGS.seed)
LABELLING = SETTINGS.threads.labeller
FINE_TUNING = SETTINGS.threads.fine_tuning if SETTINGS.threads.fine_tuning.enabled else None
threads_tables, labeller_tables = tables_in(THREADS), tables_in(LABELLER)
FOREST = threads_tables("posts", "splits", "labels", "embeddings")
READS = SETTINGS.model(SETTINGS.threads.encoder).id + ("'s tokens" if FINE_TUNING else "'s embeddings")
# On a user's posts the labeller also reads those of PHEME that it is fitted on.
LABELLER_POSTS = (labeller_tables if OWN.threads else threads_tables)("posts")
GIVEN = [THREADS / "given_labels.parquet"] if OWN.threads else []
# Part of the embedding cache's key, so that an edit to the encoder does not replay old vectors.
ENCODER_CODE = fingerprint(None, ["undertone.models.local.embeddings:SentenceEncoder"])


include: "trees.smk"
include: "labels.smk"
include: "models.smk"
include: "effects.smk"
include: "examples.smk"


if OWN.threads:

    include: "own.smk"
