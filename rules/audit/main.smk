"""The audit of the user's own classifiers."""

from undertone.questions.audit.question import TABLES as AUDITED_FILES
from undertone.questions.audit.question import plan as plan_audit

AUDIT_STUDY = "audit" if OWN.audit else "stance"
AUDIT, AUDIT_FOLDER = ASKED[AUDIT_STUDY], RESULTS / AUDIT_STUDY
AUDIT_RATER, AUDIT_ENCODER, *_ = planning(plan_audit, AUDIT)
AUDIT_MODELS = [*filter(None, [AUDIT_RATER, AUDIT_ENCODER]), *AUDIT.section.classifiers]
AUDIT_TABLES = """highlights slices differences slice_items suspect_labels first_suspects
    confusion scores errors calibration difficulty pairs""".split()
audit_tables = tables_in(AUDIT_FOLDER)

# The audit stores the user's items with their ratings. Other items are handed to it in those same
# files, with the rater's controls.
HAS_OWN_ITEMS = bool(OWN.audit or OWN.stance)
RATED_ITEMS = {"test_items": AUDIT_FOLDER / "items.parquet", **audit_tables("ratings")}
# A job that calls a hosted rater runs where the workflow does, and its small models with it.
AUDIT_IS_HOSTED = bool(AUDIT_RATER) and is_hosted(AUDIT_RATER)
AUDIT_NEEDS = AUDIT_RATER if AUDIT_IS_HOSTED else AUDIT_MODELS


rule:
    name:
        f"{AUDIT_STUDY}_systems"  # its first word is the study under which its progress shows
    input:
        **own_files(*AUDITED_FILES),
        **({} if HAS_OWN_ITEMS else RATED_ITEMS | audit_tables("controls")),
        downloaded=downloaded(AUDIT_MODELS),
    output:
        **audit_tables("answers"),
        **{name: AUDIT_FOLDER / f"audit_{name}.parquet" for name in AUDIT_TABLES},
        **(RATED_ITEMS if HAS_OWN_ITEMS else {}),
    params:
        code=code("audit/systems"),
        study=AUDIT_STUDY,
        reading=verbatim(OWN.reading(*AUDITED_FILES)),
        target=verbatim(OWN.stance_target),
        seed=SETTINGS.seed,
        model=AUDIT_RATER and entry(AUDIT_RATER),
        light=AUDIT_RATER and AUDIT.light,
        encoder=AUDIT_ENCODER and entry(AUDIT_ENCODER),
        classifiers=[*map(entry, AUDIT.section.classifiers)],
        **({} if HAS_OWN_ITEMS else {"rater": AUDIT.rater}),
    log:
        LOGS / f"{AUDIT_STUDY}_systems.log",
    threads: model_threads(AUDIT_NEEDS) if AUDIT_NEEDS else 1
    resources:
        **(model_needs(AUDIT_NEEDS, minutes=180) if AUDIT_NEEDS else cpu_needs(gigabytes=8, minutes=60)),
    localrule: AUDIT_IS_HOSTED
    conda:
        ENV
    script:
        "../../scripts/audit/systems.py"
