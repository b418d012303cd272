"""Moves: what the user's moves do to their outcome, and people's labels that correct it."""

from dataclasses import asdict

MOVES, MOVES_FOLDER = ASKED["threads"], RESULTS / "threads"
moves_tables = tables_in(MOVES_FOLDER)
# What the moves and the outcome are gathered from. The threads paper makes any supplied table.
MEASURED = {
    **moves_tables("posts", "given_values"),
    "labels": [
        *[MOVES_FOLDER / "defined_labels.parquet"] * bool(MOVES.plan.definitions),
        *[MOVES_FOLDER / "supplied_labels.parquet"] * bool(MOVES.plan.supplied),
    ],
}
MEASURED_PARAMS = {"plan": verbatim(asdict(MOVES.plan)), "seed": SETTINGS.seed, "sheet_posts": MOVES.sheet_posts}
# A user who names neither a move nor an outcome finds the tree models' effects at this path.
EFFECTS_COPY = moves_tables("effects") if OWN.moves or OWN.outcome else {}


if MOVES.reads_posts:

    rule moves_posts:
        input:
            **own_files("threads"),
        output:
            **moves_tables("posts", "given_values"),
        params:
            code=code("moves/posts"),
            reading=OWN.reading("threads"),
            columns=verbatim(list(MOVES.columns)),
        log:
            LOGS / "moves_posts.log",
        resources:
            **cpu_needs(gigabytes=8, minutes=READING_MINUTES),
        conda:
            ENV
        script:
            "../../scripts/moves/posts.py"


rule moves_definitions:
    input:
        **moves_tables("posts"),
        downloaded=downloaded(with_student(MOVES.labeller, OWN.threads, {} if MOVES.show_parent else MOVES.plan.definitions)),
    output:
        **moves_tables("defined_labels"),
    params:
        code=code("moves/definitions"),
        model=entry(MOVES.labeller),
        definitions=verbatim(MOVES.plan.definitions),
        student=student_entry,
        show_parent=MOVES.show_parent,
    log:
        LOGS / "moves_definitions.log",
    threads: model_threads(MOVES.labeller)
    resources:
        **model_needs(MOVES.labeller, minutes=120),
    localrule: is_hosted(MOVES.labeller)
    conda:
        ENV
    script:
        "../../scripts/moves/definitions.py"


rule labelling_sheet:
    input:
        **MEASURED,
    output:
        **moves_tables("labelling_key"),
        sheet=not_filled_in(MOVES_FOLDER / "labelling_sheet.xlsx"),
    params:
        code=code("moves/labelling_sheet"),
        **MEASURED_PARAMS,
    log:
        LOGS / "labelling_sheet.log",
    resources:
        **cpu_needs(gigabytes=8),
    conda:
        ENV
    script:
        "../../scripts/moves/labelling_sheet.py"


rule moves_answers:
    input:
        **MEASURED,
        **own_files("human_labels"),
        supplied_checks=MOVES_FOLDER / "supplied_checks.parquet" if MOVES.plan.supplied else [],
    output:
        **moves_tables("answers", "move_effects", "move_summary", "move_examples", "move_thread", "label_checks"),
        **EFFECTS_COPY,
    params:
        code=code("moves/answers"),
        **MEASURED_PARAMS,
        reading=OWN.reading("human_labels"),
    log:
        LOGS / "moves_answers.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/moves/answers.py"
