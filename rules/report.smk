"""The ledger and the page."""

from undertone.settings import STUDIES, substitutions

REPORT = RESULTS / "report.html"
# A report is sent on, so it holds no path of this machine.
NOT_SHOWN = {"data_dir", "results_dir", "cache_dir", "returned_sheets", "own", "models", "providers"}
EXHIBITS = {"empathy": EMPATHY_EXHIBITS, "stance": STANCE_EXHIBITS, "threads": THREADS_EXHIBITS}


rule claims:
    input:
        **{study: RESULTS / study / "evidence.parquet" for study in SETTINGS.studies},
    output:
        claims=RESULTS / "claims.parquet",
    params:
        code=code("claims"),
        studies=SETTINGS.studies,
        sample_data=SETTINGS.sample_data,
        substitutions={name: substitutions(ROOT / "presets", SETTINGS, name) for name in STUDIES},
    log:
        LOGS / "claims.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../scripts/claims.py"


rule report:
    input:
        **{study: EXHIBITS[study] for study in SETTINGS.studies},
        claims=RESULTS / "claims.parquet",
        usage=RESULTS / "usage.parquet",
    output:
        page=REPORT,
    params:
        code=code("report"),
        settings=SETTINGS.model_dump(mode="json", exclude=NOT_SHOWN),
    log:
        LOGS / "report.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../scripts/report.py"
