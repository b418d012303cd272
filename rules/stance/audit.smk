"""Stance: the audit of the user's own classifiers."""


rule stance_audit:
    input:
        **own_files("predictions"),
        test_items=STANCE / "items.parquet",
        checked=STANCE / "own_predictions.parquet",
        ratings=SICI_RATINGS,
    output:
        **stance_tables("answers"),
        **{
            name: STANCE / f"audit_{name}.parquet"
            for name in ("confusion", "scores", "errors", "calibration", "difficulty", "pairs")
        },
    params:
        code=code("stance/audit"),
        reading=OWN.reading("predictions"),
        **BOOTSTRAP,
    log:
        LOGS / "stance_audit.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/stance/audit.py"
