"""Threads: what the user's moves do to their outcome, and people's labels that correct it."""

from dataclasses import asdict

SHEET = not_filled_in(THREADS / "labelling_sheet.xlsx")
# What the moves and the outcome are gathered from. Only what the plan needs is made.
MEASURED = {
    **threads_tables("posts", "given_values"),
    "defined": THREADS / "defined_labels.parquet" if PLAN.definitions else [],
    "labels": THREADS / "labels.parquet" if PLAN.ours else [],
    "user_labels": USER_LABELS if PLAN.ours else [],
}
PLAN_PARAMS = {"plan": verbatim(asdict(PLAN)), "labeller": LABELLING.kind}


rule threads_definitions:
    input:
        **threads_tables("posts"),
        downloaded=downloaded(LABELLING.teacher),
    output:
        **threads_tables("defined_labels"),
    params:
        code=code("moves/definitions"),
        model=entry(LABELLING.teacher),
        definitions=verbatim(PLAN.definitions),
        show_parent=SETTINGS.threads.answers.show_parent,
    log:
        LOGS / "threads_definitions.log",
    threads: model_threads(LABELLING.teacher)
    resources:
        **model_needs(LABELLING.teacher, minutes=120),
    localrule: is_hosted(LABELLING.teacher)
    conda:
        ENV
    script:
        "../../scripts/moves/definitions.py"


rule threads_labelling_key:
    input:
        **MEASURED,
    output:
        **threads_tables("labelling_key"),
    params:
        code=code("moves/labelling_key"),
        seed=SETTINGS.seed,
        **PLAN_PARAMS,
        posts=SETTINGS.threads.answers.sheet_posts,
    log:
        LOGS / "threads_labelling_key.log",
    resources:
        **cpu_needs(gigabytes=8),
    conda:
        ENV
    script:
        "../../scripts/moves/labelling_key.py"


rule labelling_sheet:
    input:
        **MEASURED,
        **threads_tables("labelling_key"),
    output:
        sheet=SHEET,
    params:
        code=code("moves/labelling_sheet"),
        **PLAN_PARAMS,
    log:
        LOGS / "labelling_sheet.log",
    resources:
        **cpu_needs(gigabytes=8),
    conda:
        ENV
    script:
        "../../scripts/moves/labelling_sheet.py"


rule threads_moves:
    input:
        **MEASURED,
        **own_files("human_labels"),
        labelling_key=THREADS / "labelling_key.parquet" if OWN.human_labels else [],
        quality=THREADS / "label_quality.parquet" if PLAN.ours else [],
    output:
        **threads_tables("answers", "move_effects", "move_summary", "move_examples", "move_thread", "label_checks"),
    params:
        code=code("moves/moves"),
        seed=SETTINGS.seed,
        **PLAN_PARAMS,
        reading=OWN.reading("human_labels"),
        sheet_posts=SETTINGS.threads.answers.sheet_posts,
    log:
        LOGS / "threads_moves.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/moves/moves.py"


rule threads_own_effects:
    input:
        THREADS / "move_effects.parquet",
    output:
        table=THREADS / "effects.parquet",
    params:
        code=code("gather"),
    log:
        LOGS / "threads_own_effects.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/gather.py"


if OWN.moves or OWN.outcome:

    ruleorder: threads_own_effects > threads_effects

else:

    ruleorder: threads_effects > threads_own_effects
