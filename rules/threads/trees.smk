"""Threads: the posts, their splits, and what the tree models read of their text."""

from undertone.papers.sources import PHEME_VERACITY, RUMOUREVAL, RUMOUREVAL_KEY, if_present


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
