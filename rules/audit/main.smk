"""Stance: the audit of the user's own classifiers."""


rule stance_audit:
    input:
        **own_files("predictions", "stance", "stance_ratings"),
        test_items=STANCE / "items.parquet",
        checked=STANCE / "own_predictions.parquet",
        ratings=SICI_RATINGS,
        controls=[] if OWN.stance else STANCE / "controls.parquet",
    output:
        **stance_tables("answers"),
        **{
            name: STANCE / f"audit_{name}.parquet"
            for name in ("confusion", "scores", "errors", "calibration", "difficulty", "pairs")
        },
    params:
        code=code("audit/audit"),
        reading=OWN.reading("predictions", "stance", "stance_ratings"),
        rater=SETTINGS.stance.rater,
        seed=SETTINGS.seed,
    log:
        LOGS / "stance_audit.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/audit/audit.py"
