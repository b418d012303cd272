"""For each study, its findings in words, and the target that bears its name."""

ANSWERS = RESULTS / "answers.parquet"

for study in filter(PARTS.get, STUDIES):

    rule:
        name:
            f"{study}_findings"
        input:
            REPORT_ITEMS[study],
        output:
            findings=RESULTS / study / "findings.parquet",
        params:
            code=code("findings", *modules(study, "findings")),
            source=modules(study, "findings"),
        log:
            LOGS / f"{study}_findings.log",
        resources:
            **cpu_needs(),
        conda:
            ENV
        script:
            "../scripts/findings.py"

    rule:
        name:
            study
        input:
            REPORT_ITEMS[study],
            UNSHOWN_ITEMS[study],
            ANSWERS if study in ANSWERING else [],
            OWN_TABLES,
            RESULTS / study / "findings.parquet",
            [] if SETTINGS.own_data(study) else RESULTS / study / "evidence.parquet",
