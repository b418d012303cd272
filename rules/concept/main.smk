"""From the user's own concept to a tested steering vector, and the answers about it."""

from undertone.questions.concept.metric_names import ClassifierLabel, read_metric_name, side_score_names
from undertone.questions.concept.question import concept_of
from undertone.questions.concept.settings import Round, file_stem, needs_encoder
from undertone.steering.methods import method_file, method_sources

ASKED_OF_CONCEPT = ASKED["empathy"]
SEARCH = ASKED_OF_CONCEPT.search
EMPATHY = RESULTS / "empathy"
CONCEPT = EMPATHY / "concept"
CONCEPT_PARAM = verbatim(vars(concept_of(OWN)))
CONCEPT_FILES = ("concept", "concept_pairs", "concept_prompts")
SEARCHED_METHODS = [] if OWN.concept_vector else ASKED_OF_CONCEPT.methods
SIDE_SCORES = planning(side_score_names, SEARCH.sentiment, OWN.concept_side_scores)
STAGES = SEARCH.stages(is_given=bool(OWN.concept_vector))
concept_tables = tables_in(CONCEPT / "{model}")
round_tables = tables_in(CONCEPT / "{model}" / "{stage}")
test_tables = tables_in(CONCEPT / "{model}" / Round.TEST)


def score_files(scores):
    named = (planning(read_metric_name, score) for score in scores)
    return [as_input(one) for one in named if isinstance(one, Path)]


def classifiers(scores):
    named = (planning(read_metric_name, score) for score in scores)
    return [one.model for one in named if isinstance(one, ClassifierLabel)]


def own_scores(stage):
    """The user's score of the concept, if it takes the judge's place in this round."""
    return [OWN.concept_score] if OWN.concept_score and SEARCH.is_by_score(stage) else []


def judges_of(stage):
    """The round's judge. Beside the user's score, it is needed only if it may rate relevance."""
    judge = Round.of(stage).judge_among(ASKED_OF_CONCEPT.judges)
    return [] if own_scores(stage) and SETTINGS.model(judge).rates_by == "yes_no" else [judge]


def encoders_of(stage):
    return [SEARCH.relevance_encoder] * all(needs_encoder(SETTINGS.model(j)) for j in judges_of(stage))


def instruments_of_round(wildcards):
    stage = wildcards.stage
    return [*judges_of(stage), *classifiers(own_scores(stage)), *encoders_of(stage)]


def main_instrument(wildcards):
    return instruments_of_round(wildcards)[0]


def stages_judged(hosted):
    return "|".join(s for s in STAGES if any(map(is_hosted, judges_of(s))) == hosted) or "(?!)"


def of_round_before(name, at_first=[]):
    """An input that is a table of the round before. The first round has `at_first` instead."""

    def path(wildcards):
        place, folder = STAGES.index(wildcards.stage), CONCEPT / wildcards.model
        return folder / STAGES[place - 1] / f"{name}.parquet" if place else [folder / f for f in at_first]

    return path


def concept_results(model):
    """What the answers about one model rest on."""
    folder = CONCEPT / model
    return {
        **tables_in(folder)("model", "texts", "encoding", "side_effects"),
        **tables_in(folder / Round.TEST)("directions", "search", "scored", "trimmed", "choices", "controls"),
        "validation": folder / Round.VALIDATION / "scored.parquet",
    }


rule concept_inputs:
    input:
        **own_files(*CONCEPT_FILES),
    output:
        **tables_in(CONCEPT)("texts", "prompts"),
    params:
        code=code("concept/inputs"),
        seed=SETTINGS.seed,
        concept=CONCEPT_PARAM,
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
        suppress=OWN.concept_suppress,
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
        **concept_tables("texts"),
        directions=of_round_before("directions", at_first=["directions.parquet"]),
        search=of_round_before("search"),
        preferences=of_round_before("preferences"),
        downloaded=downloaded(by_wildcard),
    output:
        **round_tables("replies", "choices", "directions"),
    wildcard_constraints:
        stage="|".join(STAGES),
    params:
        code=code("concept/replies"),
        seed=SETTINGS.seed,
        model=named_model,
        concept=CONCEPT_PARAM,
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
        **concept_tables("texts"),
        **round_tables("replies", "choices", "directions"),
        search=of_round_before("search"),
        score_files=by_content(lambda wildcards: score_files(own_scores(wildcards.stage))),
        downloaded=downloaded(instruments_of_round),
    output:
        **round_tables("scored", "trimmed", "controls", "search", "preferences"),
    wildcard_constraints:
        stage=stages_judged(hosted=False),
    params:
        code=code("concept/judge"),
        **BOOTSTRAP,
        concept=CONCEPT_PARAM,
        model=lambda wildcards: next(map(entry, judges_of(wildcards.stage)), None),
        encoders=lambda wildcards: [*map(entry, encoders_of(wildcards.stage))],
        scores=lambda wildcards: own_scores(wildcards.stage),
        classifiers=lambda wildcards: [*map(entry, classifiers(own_scores(wildcards.stage)))],
        max_loss=SEARCH.max_loss,
    log:
        LOGS / "concept_judge" / "{model}" / "{stage}.log",
    threads: model_threads(main_instrument)
    resources:
        **model_needs(main_instrument, minutes=60),
    conda:
        ENV
    script:
        "../../scripts/concept/judge.py"


use rule concept_judge as concept_judge_hosted with:
    wildcard_constraints:
        stage=stages_judged(hosted=True),
    localrule: True


rule concept_side_effects:
    input:
        prompts=CONCEPT / "prompts.parquet",
        **test_tables("directions", "search"),
        **own_files("concept_side_prompts"),
        score_files=by_content(score_files(SIDE_SCORES.values())),
        downloaded=downloaded(lambda wildcards: [wildcards.model, *classifiers(SIDE_SCORES.values())]),
    output:
        **concept_tables("side_effects", "side_replies"),
    params:
        code=code("concept/side_effects"),
        **BOOTSTRAP,
        model=named_model,
        scores=verbatim(SIDE_SCORES),
        classifiers=lambda wildcards: [*map(entry, classifiers(SIDE_SCORES.values()))],
        reading=OWN.reading("concept_side_prompts"),
        search=SEARCH.read_by("side_effects"),
    log:
        LOGS / "concept_side_effects" / "{model}.log",
    threads: model_threads(by_wildcard)
    resources:
        **model_needs(by_wildcard, minutes=30, work="generation", new_tokens=SEARCH.side_effect_tokens),
    conda:
        ENV
    script:
        "../../scripts/concept/side_effects.py"


rule concept_answers:
    input:
        **{
            f"{name}_{place}": path
            for place, model in enumerate(ASKED_OF_CONCEPT.models)
            for name, path in concept_results(model).items()
        },
    output:
        **tables_in(EMPATHY)("answers", "exports"),
        **tables_in(EMPATHY)(*(f"concept_{name}" for name in ("search", "comparisons", "controls", "examples", "strengths", "side_effects"))),
        vectors=expand(
            EMPATHY / "export" / "{model}" / "{stem}.{suffix}",
            model=ASKED_OF_CONCEPT.models,
            stem=file_stem(concept_of(OWN).title),
            suffix=["safetensors", "gguf"],
        ),
    params:
        code=code("concept/answers"),
        **BOOTSTRAP,
        concept=CONCEPT_PARAM,
        models=ASKED_OF_CONCEPT.models,
    log:
        LOGS / "concept_answers.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/concept/answers.py"
