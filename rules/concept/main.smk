"""From the user's own concept to a tested steering vector, and the answers about it."""

from undertone.questions.concept.settings import Round, file_stem, needs_encoder
from undertone.steering.methods import method_file, method_sources

ASKED_OF_CONCEPT = ASKED["empathy"]
SEARCH = ASKED_OF_CONCEPT.search
EMPATHY = RESULTS / "empathy"
CONCEPT = EMPATHY / "concept"
CONCEPT_PARAMS = {"name": verbatim(OWN.name_of_concept()), "description": verbatim(OWN.concept_description)}
CONCEPT_FILES = ("concept", "concept_pairs", "concept_prompts")
SEARCHED_METHODS = [] if OWN.concept_vector else ASKED_OF_CONCEPT.methods
STAGES = [stage.value for stage in Round]
concept_tables = tables_in(CONCEPT / "{model}")
round_tables = tables_in(CONCEPT / "{model}" / "{stage}")


def judge_of_round(wildcards):
    return Round(wildcards.stage).judge_among(ASKED_OF_CONCEPT.judges)


def instruments_of_round(wildcards):
    """The round's judge and, if that is too small to rate relevance, the encoder that does."""
    judge = judge_of_round(wildcards)
    return [judge, SEARCH.relevance_encoder] if needs_encoder(SETTINGS.model(judge)) else [judge]


def stages_judged(hosted):
    found = [s for s in STAGES if is_hosted(Round(s).judge_among(ASKED_OF_CONCEPT.judges)) == hosted]
    return "|".join(found) or "(?!)"


def round_before(wildcards):
    place = STAGES.index(wildcards.stage)
    return CONCEPT / wildcards.model / STAGES[place - 1] / "search.parquet" if place else []


def concept_results(model):
    """What the answers about one model rest on."""
    folder = CONCEPT / model
    return {
        **tables_in(folder)("model", "texts", "encoding", "directions"),
        **tables_in(folder / Round.TEST)("scored", "trimmed", "choices", "controls"),
        "validation": folder / Round.VALIDATION / "scored.parquet",
        "search": [folder / stage / "search.parquet" for stage in STAGES[:-1]],
    }


rule concept_inputs:
    input:
        **own_files(*CONCEPT_FILES),
    output:
        **tables_in(CONCEPT)("texts", "prompts"),
    params:
        code=code("concept/inputs"),
        seed=SETTINGS.seed,
        **CONCEPT_PARAMS,
        reading=OWN.reading(*CONCEPT_FILES),
        search=SEARCH.read_by("texts"),
    log:
        LOGS / "concept_inputs.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/concept/inputs.py"


rule concept_directions:
    input:
        **tables_in(CONCEPT)("texts", "prompts"),
        **own_files("concept_vector"),
        method_files=by_content([as_input(file) for file in map(method_file, SEARCHED_METHODS) if file]),
        downloaded=downloaded(by_wildcard),
    output:
        **concept_tables("texts", "directions", "encoding", "model"),
    params:
        code=code("concept/directions", *method_sources(SEARCHED_METHODS)),
        **BOOTSTRAP,
        model=named_model,
        methods=verbatim(SEARCHED_METHODS),
        search=SEARCH.read_by("directions"),
    log:
        LOGS / "concept_directions" / "{model}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(by_wildcard, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/concept/directions.py"


rule concept_replies:
    input:
        prompts=CONCEPT / "prompts.parquet",
        **concept_tables("texts", "directions"),
        search=round_before,
        downloaded=downloaded(by_wildcard),
    output:
        **round_tables("replies", "choices"),
    wildcard_constraints:
        stage="|".join(STAGES),
    params:
        code=code("concept/replies"),
        seed=SETTINGS.seed,
        model=named_model,
        **CONCEPT_PARAMS,
        search=verbatim(SEARCH.read_by("replies")),
    log:
        LOGS / "concept_replies" / "{model}" / "{stage}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(by_wildcard, minutes=60, work="generation", new_tokens=SEARCH.max_new_tokens),
    conda:
        ENV
    script:
        "../../scripts/concept/replies.py"


rule concept_judge:
    input:
        **concept_tables("texts", "directions"),
        **round_tables("replies", "choices"),
        downloaded=downloaded(instruments_of_round),
    output:
        **round_tables("scored", "trimmed", "controls", "search"),
    wildcard_constraints:
        stage=stages_judged(hosted=False),
    params:
        code=code("concept/judge"),
        **BOOTSTRAP,
        **CONCEPT_PARAMS,
        model=lambda wildcards: entry(judge_of_round(wildcards)),
        encoders=lambda wildcards: [entry(name) for name in instruments_of_round(wildcards)[1:]],
        max_loss=SEARCH.max_loss,
    log:
        LOGS / "concept_judge" / "{model}" / "{stage}.log",
    threads: model_threads(judge_of_round)
    resources:
        **model_needs(judge_of_round, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/concept/judge.py"


use rule concept_judge as concept_judge_hosted with:
    wildcard_constraints:
        stage=stages_judged(hosted=True),
    localrule: True


rule concept_answers:
    input:
        **{
            f"{name}_{place}": path
            for place, model in enumerate(ASKED_OF_CONCEPT.models)
            for name, path in concept_results(model).items()
        },
    output:
        **tables_in(EMPATHY)("answers", "exports"),
        **tables_in(EMPATHY)(*(f"concept_{name}" for name in ("search", "comparisons", "controls", "examples", "strengths"))),
        vectors=expand(
            EMPATHY / "export" / "{model}" / "{stem}.{suffix}",
            model=ASKED_OF_CONCEPT.models,
            stem=file_stem(OWN.name_of_concept()),
            suffix=["safetensors", "gguf"],
        ),
    params:
        code=code("concept/answers"),
        **BOOTSTRAP,
        name=CONCEPT_PARAMS["name"],
        models=ASKED_OF_CONCEPT.models,
    log:
        LOGS / "concept_answers.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/concept/answers.py"
