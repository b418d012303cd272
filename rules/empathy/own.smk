"""Empathy: the user's own concept in place of the two facets."""


rule empathy_own_concept:
    input:
        **own_files("concept", "concept_prompts", "concept_pairs"),
    output:
        probe_items=EMPATHY / "items.parquet",
        **empathy_tables("prompts", "pairs", "dropped"),
    params:
        code=code("empathy/own_concept"),
        seed=SETTINGS.seed,
        reading=OWN.reading("concept", "concept_prompts", "concept_pairs"),
        name=verbatim(OWN.name_of_concept()),
        least=2 * SETTINGS.empathy.probes.folds,
        per_level=SETTINGS.empathy.items_per_level,
        pairs=SETTINGS.empathy.matched_pairs,
        prompts=SETTINGS.empathy.prompts.emotional + SETTINGS.empathy.prompts.neutral,
    log:
        LOGS / "empathy_own_concept.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/own_concept.py"


ruleorder: empathy_own_concept > empathy_items
ruleorder: empathy_own_concept > empathy_prompts
ruleorder: empathy_own_concept > empathy_pairs
