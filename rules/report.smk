"""The ledger, the answers and the page."""

from undertone.inputs.general_settings import PUBLISHED
from undertone.models.cache import digest
from undertone.report.contents import CONTENTS_FILE, LEDGER_FILE, PAGE_FILE
from undertone.workflow.substitutions import substitutions

REPORT = RESULTS / PAGE_FILE
ON_OWN_DATA = [study for study in SETTINGS.studies if SETTINGS.own_data(study)]
ON_THE_PAPERS_DATA = [study for study in SETTINGS.studies if study not in ON_OWN_DATA]

# A trial gives no answer. `job.write` sees to that, by this parameter of the rule that answers.
for study in ASKED:
    for step in workflow.rules:
        if str(RESULTS / study / "answers.parquet") in step.output:
            step.set_params(trial=SETTINGS.trial(study))


rule claims:
    input:
        **{study: RESULTS / study / "evidence.parquet" for study in ON_THE_PAPERS_DATA},
    output:
        claims=RESULTS / LEDGER_FILE,
    params:
        code=code("claims"),
        claims=digest([vars(claim) for study in STUDIES.values() for claim in study.claims]),
        studies=SETTINGS.studies,
        own=ON_OWN_DATA,
        sample_data=SETTINGS.sample_data,
        substitutions={name: substitutions(ROOT / "presets", SETTINGS, name) for name in PAPERS},
    log:
        LOGS / "claims.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../scripts/claims.py"


rule answers:
    input:
        [RESULTS / study / "answers.parquet" for study in ANSWERING],
    output:
        table=ANSWERS,
    params:
        code=code("gather"),
    log:
        LOGS / "answers.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../scripts/gather.py"


rule report:
    input:
        **{study: REPORT_ITEMS[study] for study in SETTINGS.studies},
        claims=RESULTS / LEDGER_FILE,
        usage=RESULTS / "usage.parquet",
        own_tables=OWN_TABLES,
        answers=ANSWERS if ANSWERING else [],
        **{f"{study}_findings": RESULTS / study / "findings.parquet" for study in SETTINGS.studies},
    output:
        page=report(str(REPORT), category="the whole report"),
        contents=RESULTS / CONTENTS_FILE,
        paper=directory(RESULTS / "paper"),
    params:
        code=code("report", *(name for study in SETTINGS.studies for name in modules(study, "write_up"))),
        chapters=verbatim({study: about(study) for study in SETTINGS.studies}),
    log:
        LOGS / "report.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../scripts/report.py"


# It has no output: Snakemake would take committed files for results, and delete them to rerun it.
rule publish:
    input:
        contents=RESULTS / CONTENTS_FILE,
    params:
        code=code("publish"),
        folder=str(SETTINGS.results_dir / PUBLISHED),
    log:
        LOGS / "publish.log",
    resources:
        **cpu_needs(),
    localrule: True
    conda:
        ENV
    script:
        "../scripts/publish.py"
