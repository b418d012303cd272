"""The ledger and the page."""

from undertone.settings import STUDIES, substitutions

REPORT = RESULTS / "report.html"
EXHIBITS = {"empathy": EMPATHY_EXHIBITS, "stance": STANCE_EXHIBITS, "threads": THREADS_EXHIBITS}
EVIDENCE = {"empathy": [EMPATHY / "evidence.parquet"], "stance": [STANCE / "evidence.parquet"], "threads": []}


rule claims:
    input:
        **{study: EVIDENCE[study] for study in SETTINGS.studies},
    output:
        claims=RESULTS / "claims.parquet",
    params:
        code=code("claims"),
        studies=SETTINGS.studies,
        sample_data=SETTINGS.sample_data,
        substitutions={study: substitutions(ROOT / "presets", SETTINGS, study) for study in STUDIES},
    log:
        LOGS / "claims.log",
    conda:
        ENV
    script:
        "../scripts/claims.py"


rule report:
    input:
        **{study: EXHIBITS[study] for study in SETTINGS.studies},
        claims=RESULTS / "claims.parquet",
    output:
        page=REPORT,
    params:
        code=code("report"),
        settings=SETTINGS.model_dump(mode="json", exclude={"models", "data_dir", "results_dir", "cache_dir"}),
    log:
        LOGS / "report.log",
    conda:
        ENV
    script:
        "../scripts/report.py"
