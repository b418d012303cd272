"""The audit of the user's own classifiers."""

from undertone.questions.audit.question import TABLES as AUDITED_FILES
from undertone.questions.audit.question import needs_rater

AUDIT = ASKED["stance"]
AUDIT_FOLDER = RESULTS / "stance"
AUDIT_RATER = AUDIT.rater if planning(needs_rater, AUDIT) else None
audit_tables = tables_in(AUDIT_FOLDER)

# The audit stores the user's items with their ratings. Other items are handed to it in those same
# files, with the rater's controls.
RATED_ITEMS = {"test_items": AUDIT_FOLDER / "items.parquet", **audit_tables("ratings")}


rule audit_systems:
    input:
        **own_files(*AUDITED_FILES),
        **({} if OWN.stance else RATED_ITEMS | audit_tables("controls")),
        downloaded=downloaded(AUDIT_RATER) if AUDIT_RATER else [],
    output:
        **audit_tables("answers"),
        **{
            name: AUDIT_FOLDER / f"audit_{name}.parquet"
            for name in ("confusion", "scores", "errors", "calibration", "difficulty", "pairs")
        },
        **(RATED_ITEMS if OWN.stance else {}),
    params:
        code=code("audit/systems"),
        reading=OWN.reading(*AUDITED_FILES),
        target=verbatim(OWN.stance_target),
        seed=SETTINGS.seed,
        **({"model": entry(AUDIT_RATER), "light": AUDIT.light} if AUDIT_RATER else {}),
        **({} if OWN.stance else {"rater": AUDIT.rater}),
    log:
        LOGS / "audit_systems.log",
    threads: model_threads(AUDIT_RATER) if AUDIT_RATER else 1
    resources:
        **(model_needs(AUDIT_RATER, minutes=180) if AUDIT_RATER else cpu_needs(gigabytes=8, minutes=60)),
    localrule: bool(AUDIT_RATER) and is_hosted(AUDIT_RATER)
    conda:
        ENV
    script:
        "../../scripts/audit/systems.py"
