"""Downloads, and from the published files to one table for each corpus."""

from typing import get_args

from undertone.papers.sources import BY_PATH, SOURCES, reader_of
from undertone.inputs.settings import TableName

DATA = ROOT / "sample" if SETTINGS.sample_data else SETTINGS.data_dir
MISSING = [path for path, source in BY_PATH.items() if not source.locate(DATA).exists()]


# Snakemake deletes an output before it remakes it. So only a missing file is an output, and not
# even --forceall touches one that the user placed.
rule download:
    output:
        file=SETTINGS.data_dir / "{file}",
    wildcard_constraints:
        file="|".join(map(re.escape, MISSING)) or "(?!)",
    log:
        LOGS / "download" / "{file}.log",
    resources:
        **cpu_needs(),
    localrule: True
    conda:
        ENV
    script:
        "../scripts/download.py"


# The files go to the Hub's cache, and the output says where.
rule weights:
    output:
        folder=DOWNLOADED,
    params:
        source=lambda wildcards: sources(SETTINGS.model(wildcards.model)),
    log:
        LOGS / "weights" / "{model}.log",
    resources:
        **cpu_needs(minutes=120),
    priority: 1
    localrule: True
    conda:
        ENV
    script:
        "../scripts/weights.py"


rule corpus:
    input:
        files=by_content(lambda wildcards: [planning(s.place_in, DATA) for s in SOURCES[wildcards.corpus]]),
    output:
        table=CORPORA / "{corpus}.parquet",
    wildcard_constraints:
        corpus="|".join(SOURCES),
    params:
        code=lambda wildcards: code_hash("corpus", reader_of(wildcards.corpus)),
        verify=SETTINGS.verify_corpora,
    log:
        LOGS / "corpus" / "{corpus}.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../scripts/corpus.py"


GIVEN_TABLES = [name for name in get_args(TableName) if getattr(OWN, name)]
OWN_TABLES = [RESULTS / "own_tables.parquet"] if GIVEN_TABLES or OWN.concept_vector else []
# A dump expands tenfold, and is read to its end whatever its filter keeps.
READING_MINUTES = 20 + sum(15 * getattr(OWN, name).stat().st_size // 2**30 for name in GIVEN_TABLES)


rule own_tables:
    input:
        **own_files(*GIVEN_TABLES, "threads_model", "concept_vector"),
    output:
        own_tables=RESULTS / "own_tables.parquet",
    params:
        code=code("own_tables", *(part.declaration for parts in PARTS.values() for part, _ in parts)),
        names=lambda wildcards: [getattr(OWN, name).name for name in GIVEN_TABLES],
        reading=lambda wildcards: OWN.reading(*GIVEN_TABLES),
        asked=lambda wildcards: OWN.questions(),
        settings=lambda wildcards: SETTINGS.model_dump(mode="json", include={"seed", "steering_search", *SETTINGS.studies}),
    log:
        LOGS / "own_tables.log",
    resources:
        **cpu_needs(gigabytes=8, minutes=READING_MINUTES),
    priority: 3  # a table that cannot be read stops the run before a model loads
    conda:
        ENV
    script:
        "../scripts/own_tables.py"
