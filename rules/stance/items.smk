"""Stance: the items, from the corpora or from the user."""

from undertone.papers.sources import VAST_TRAIN, if_present


rule stance_items:
    input:
        **STANCE_CORPORA,
        vast_train=by_content(if_present(DATA, VAST_TRAIN)),
    output:
        test_items=STANCE / "items.parquet",
        **stance_tables("sample", "training"),
    params:
        code=code("stance/items"),
        seed=SETTINGS.seed,
        per_corpus=SETTINGS.stance.items_per_corpus,
    log:
        LOGS / "stance_items.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance/items.py"


rule stance_own_items:
    input:
        **own_files("stance", "stance_training"),
        semeval=STANCE_CORPORA["semeval"] if HAS_GOLD_LABELS and not OWN.stance_training else [],
    output:
        test_items=STANCE / "items.parquet",
        **stance_tables("sample", "training"),
    params:
        code=code("stance/own_items"),
        seed=SETTINGS.seed,
        reading=OWN.reading("stance", "stance_training"),
        target=verbatim(OWN.stance_target),
    log:
        LOGS / "stance_own_items.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/stance/own_items.py"


rule stance_own_predictions:
    input:
        **own_files("predictions"),
        test_items=STANCE / "items.parquet",
    output:
        predictions=STANCE / "own_predictions.parquet",
    params:
        code=code("stance/own_predictions"),
        reading=OWN.reading("predictions"),
    log:
        LOGS / "stance_own_predictions.log",
    resources:
        **cpu_needs(),
    priority: 2  # an unknown id stops the run before a model loads
    conda:
        ENV
    script:
        "../../scripts/stance/own_predictions.py"


if OWN.stance:

    ruleorder: stance_own_items > stance_items

else:

    ruleorder: stance_items > stance_own_items
