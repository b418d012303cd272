"""The threads study: build reply trees, label them, train the tree models, and estimate effects.

This file has the names that the study's rules share.
"""

from undertone.workflow.reruns.fingerprint import fingerprint
from undertone.papers.threads.study import main_setting, training_seeds

# Settings.
LABELLING = SETTINGS.threads.labeller
FINE_TUNING = SETTINGS.threads.fine_tuning if SETTINGS.threads.fine_tuning.enabled else None
MAIN_SETTING = main_setting(SETTINGS)
SEEDS = training_seeds(SETTINGS, SETTINGS.threads)
# What a tree model takes of a post's text. Saved weights record it, and fit no other.
TEXT_INPUT = SETTINGS.model(SETTINGS.threads.encoder).id + ("'s tokens" if FINE_TUNING else "'s embeddings")

# Folders.
THREADS = RESULTS / "threads"
LABELLER = THREADS / "labeller"
RUNS = THREADS / "runs"
C3T_RUN = RUNS / "c3t" / MAIN_SETTING / "{seed}"
threads_tables, labeller_tables = tables_in(THREADS), tables_in(LABELLER)

# Inputs of several rules.
TREE_MODEL_INPUTS = threads_tables("posts", "splits", "labels", "embeddings")
USER_LABELS = [THREADS / "given_labels.parquet"] if OWN.threads else []
# Beside a user's posts, the labeller reads those of PHEME that it is fitted and checked on.
LABELLER_POSTS = (labeller_tables if OWN.threads else threads_tables)("posts")


include: "trees.smk"
include: "labels.smk"
include: "models.smk"
include: "effects.smk"
include: "examples.smk"


if OWN.threads:

    include: "own.smk"
