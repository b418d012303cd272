"""Threads: the user's own posts, the labels that their question takes, and a model that was saved earlier."""


rule threads_own_posts:
    input:
        **own_files("threads", "threads_model"),
    output:
        **threads_tables("posts", "splits", "dropped", "given_values"),
        user_labels=USER_LABELS[0],
    params:
        code=code("threads/own_posts"),
        seed=SETTINGS.seed,
        reading=OWN.reading("threads"),
        window=SETTINGS.threads.window,
        columns=verbatim(list(ASKED["threads"].columns)),
        text_input=verbatim(TEXT_INPUT),
    log:
        LOGS / "threads_own_posts.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=READING_MINUTES),
    conda:
        ENV
    script:
        "../../scripts/threads/own_posts.py"


rule threads_teaching_posts:
    input:
        pheme=CORPORA / "pheme.parquet",
        annotations=CORPORA / "pheme_scheme.parquet",
        **threads_tables("posts"),
    output:
        **labeller_tables("posts"),
    params:
        code=code("threads/teaching_posts"),
        events=SETTINGS.threads.events.model_dump(),
    log:
        LOGS / "threads_teaching_posts.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/threads/teaching_posts.py"


rule threads_supplied:
    input:
        **threads_tables("labels", "label_quality"),
        user_labels=USER_LABELS,
    output:
        **threads_tables("supplied_labels", "supplied_checks"),
    params:
        code=code("threads/supplied"),
        names=ASKED["threads"].plan.supplied,
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_supplied.log",
    resources:
        **cpu_needs(gigabytes=8),
    conda:
        ENV
    script:
        "../../scripts/threads/supplied.py"


rule threads_apply:
    input:
        **TREE_MODEL_INPUTS,
        **own_files("threads_model"),
    output:
        predictions=C3T_RUN / "predictions.parquet",
    params:
        code=code("threads/apply"),
        labeller=LABELLING.kind,
    log:
        LOGS / "threads_apply" / "{seed}.log",
    resources:
        **tree_model_needs(minutes=30),
    conda:
        ENV
    script:
        "../../scripts/threads/apply.py"


ruleorder: threads_own_posts > threads_posts
ruleorder: threads_own_posts > threads_splits


if OWN.moves or OWN.outcome:

    ruleorder: moves_answers > threads_effects


if OWN.threads_model:

    ruleorder: threads_apply > threads_train

else:

    ruleorder: threads_train > threads_apply
