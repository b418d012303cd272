"""From a table and a model's labels to the sheet for people, and to the corrected estimates."""

MEASURE, MEASURE_FOLDER = SETTINGS.measure, RESULTS / "measure"
measure_tables = tables_in(MEASURE_FOLDER)
ASKED_OF_TABLE = verbatim(OWN.model_dump(include={"measure_formula", "measure_labels", "measure_cluster"}))


rule measure_texts:
    input:
        **own_files("measure"),
    output:
        **measure_tables("texts"),
    params:
        code=code("measure/texts"),
        asked=ASKED_OF_TABLE,
        reading=OWN.reading("measure"),
    log:
        LOGS / "measure_texts.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=READING_MINUTES),
    conda:
        ENV
    script:
        "../../scripts/measure/texts.py"


rule measure_labels:
    input:
        **measure_tables("texts"),
        downloaded=downloaded(with_student(MEASURE.labeller, OWN.measure, OWN.definitions())),
    output:
        **measure_tables("labels"),
    params:
        code=code("measure/labels"),
        model=entry(MEASURE.labeller),
        student=student_entry,
        definitions=verbatim(OWN.definitions()),
    log:
        LOGS / "measure_labels.log",
    threads: model_threads(MEASURE.labeller)
    resources:
        **model_needs(MEASURE.labeller, minutes=120),
    localrule: is_hosted(MEASURE.labeller)
    conda:
        ENV
    script:
        "../../scripts/measure/labels.py"


rule measure_embeddings:
    input:
        **measure_tables("texts"),
        downloaded=downloaded(MEASURE.encoder),
    output:
        **measure_tables("embeddings"),
    params:
        code=code("measure/embeddings"),
        model=lambda wildcards: entry(MEASURE.encoder),
    log:
        LOGS / "measure_embeddings.log",
    threads: model_threads(MEASURE.encoder)
    resources:
        **model_needs(MEASURE.encoder, minutes=60, work="embedding"),
    conda:
        ENV
    script:
        "../../scripts/measure/embeddings.py"


rule measure_answers:
    input:
        **own_files("measure", "human_labels"),
        labels=MEASURE_FOLDER / "labels.parquet" if OWN.definitions() else [],
        embeddings=MEASURE_FOLDER / "embeddings.parquet" if MEASURE.encoder and OWN.human_labels else [],
    output:
        **measure_tables("answers", "estimates", "for_print", "errors", "coders", "summary"),
        sheet=not_filled_in(MEASURE_FOLDER / "labelling_sheet.xlsx"),
    params:
        code=code("measure/answers"),
        seed=SETTINGS.seed,
        asked=ASKED_OF_TABLE,
        settings=verbatim(MEASURE.model_dump(exclude={"labeller", "encoder"})),
        reading=OWN.reading("measure", "human_labels"),
    log:
        LOGS / "measure_answers.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=READING_MINUTES),
    conda:
        ENV
    script:
        "../../scripts/measure/answers.py"
