"""The threads study: build reply trees, label them, train the tree models, and estimate effects.

This file has the names that the study's rules share, and the posts with their splits and embeddings.
"""

from undertone.workflow.reruns.fingerprint import fingerprint
from undertone.papers.sources import PHEME_VERACITY, RUMOUREVAL, RUMOUREVAL_KEY, if_present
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


rule threads_posts:
    input:
        pheme=CORPORA / "pheme.parquet",
        annotations=CORPORA / "pheme_scheme.parquet",
        veracity=by_content(if_present(DATA, PHEME_VERACITY)),
        rumoureval=by_content(if_present(DATA, RUMOUREVAL)),
        rumoureval_key=by_content(if_present(DATA, RUMOUREVAL_KEY)),
    output:
        **threads_tables("posts", "dropped"),
    params:
        code=code("threads/posts"),
        events=SETTINGS.threads.events.model_dump(),
    log:
        LOGS / "threads_posts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/posts.py"


rule threads_splits:
    input:
        **threads_tables("posts"),
    output:
        **threads_tables("splits"),
    params:
        code=code("threads/splits"),
        seed=SETTINGS.seed,
        settings=SETTINGS.threads.splits.model_dump(),
    log:
        LOGS / "threads_splits.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/splits.py"


rule threads_embeddings:
    input:
        **threads_tables("posts", "splits"),
        downloaded=downloaded(SETTINGS.threads.encoder),
    output:
        **threads_tables("embeddings"),
    params:
        code=code("threads/embeddings"),
        model=entry(SETTINGS.threads.encoder),
        max_tokens=FINE_TUNING and FINE_TUNING.max_tokens,
    log:
        LOGS / "threads_embeddings.log",
    threads: model_threads(SETTINGS.threads.encoder)
    resources:
        **model_needs(SETTINGS.threads.encoder, minutes=30, work="embedding", gpu=not FINE_TUNING),
    conda:
        ENV
    script:
        "../../scripts/threads/embeddings.py"


include: "labels.smk"
include: "models.smk"
include: "effects.smk"


if OWN.threads:

    include: "own.smk"
