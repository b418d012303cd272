"""Lists the language-model calls of a search and its test, for the cost estimate."""

from collections.abc import Mapping
from itertools import count, islice

import numpy as np
import pandas as pd

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModel, DryRunModels
from undertone.models.interface import Decoding, Prompt
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.metrics import Metric
from undertone.questions.concept.question import ConceptSettings, concept_of
from undertone.questions.concept.refining import SAMPLED_AT, practice_prompts
from undertone.questions.concept.rounds import refit_prompts
from undertone.questions.concept.scores import damaged
from undertone.questions.concept.settings import Condition, Round, SearchSettings
from undertone.questions.concept.stages import judge_of
from undertone.questions.concept.texts import control_texts, ways_of_reading
from undertone.questions.concept.trimming import BASELINES
from undertone.steering.methods import PREFERENCE

TRAINING_PASSES = 2  # forward and back, as no weight needs a gradient


def dry_run(
    models: DryRunModels,
    run: GeneralSettings,
    settings: ConceptSettings,
    texts: pd.DataFrame,
    prompts: pd.DataFrame,
) -> None:
    """Make the calls on models that only count them. Every reply is taken to be long and new."""
    search, own = settings.search, run.own
    (encoder := models[search.relevance_encoder]).read(prompts.text)
    ways, layers = ways_of_reading(texts, search), search.layers or search.depths
    fitted = [method for method in settings.methods if method != PREFERENCE]
    candidates = len(ways) * len(fitted) * len(layers) + (is_trained := fitted != settings.methods)
    stand_in = Metric("", lambda _, replies: [0] * len(replies)) if own.concept_score else None
    judges = {
        stage: judge_of(
            models[Round.of(stage).judge_among(settings.judges)],
            concept_of(own),
            lambda: encoder,
            stand_in if search.is_by_score(stage) else None,
        )
        for stage in search.stages(is_given=bool(own.concept_vector))
    }
    for model in map(models.__getitem__, settings.models):
        count_calls(model, judges, texts, prompts, 1 if own.concept_vector else candidates, search)
        model.read(texts.text.dropna(), TRAINING_PASSES * (is_trained and not own.concept_vector))


def count_calls(
    model: DryRunModel,
    judges: Mapping[str, Judge],
    texts: pd.DataFrame,
    prompts: pd.DataFrame,
    candidates: int,
    settings: SearchSettings,
) -> None:
    """Make the calls of one model's search among so many `candidates`, and of its test."""

    def write(asked: list[Prompt], sample: int) -> list[str]:
        replies = model.generate(asked, Decoding(settings.max_new_tokens, sample=sample))
        return [f"{model.spec.name} {reply.text}" for reply in replies]

    blank = texts[texts.text.isna()]
    written = write(list(map(Prompt, blank.context, blank.system)), 0)
    shown = control_texts(texts.fillna({"text": pd.Series(written, blank.index, "str")}))
    validation, test = (prompts[prompts.split == s].text for s in (Round.VALIDATION, Round.TEST))
    practice = practice_prompts(prompts, settings.practice_prompts).text
    screened = validation.head(settings.screening_prompts)
    refits = round(settings.refits * refit_prompts(len(test)) / len(test))
    rounds = {
        Round.SCREENING: (screened, candidates * len(settings.screening_strengths)),
        Round.REFINING: (practice, len(SAMPLED_AT)),
        Round.VALIDATION: (
            validation,
            min(candidates, settings.finalists) * len(settings.strengths),
        ),
        Round.TEST: (test, 3 + (candidates > 1) + refits + settings.random_per_prompt),
    }
    samples = count(1)
    for stage, judge in judges.items():
        messages, treatments = rounds[Round.of(stage)]
        asked, condition = list(map(Prompt, messages)), Condition.VECTOR.value
        parts = [
            pd.DataFrame({"prompt": messages, "condition": condition, "text": write(asked, sample)})
            for sample in (0, *islice(samples, treatments))
        ]
        replies = pd.concat(
            [*parts, damaged(parts[0], np.random.default_rng(0))], ignore_index=True
        )
        _ask(judge, shown, replies)
        if Round.of(stage) == Round.REFINING:
            model.read(pd.concat(parts[1:]).text, TRAINING_PASSES)
    panel = list(map(Prompt, test.head(settings.side_effect_prompts)))
    for sample in range(2):
        model.generate(panel, Decoding(settings.side_effect_tokens, sample=sample))
    # Trimming is taken to change both replies in each compared pair.
    pairs = sum(map(len, BASELINES.values())) + settings.random_per_prompt - 1
    trimmed = pd.concat(
        pd.DataFrame({"context": test, "text": parts[0].text + f" {n}"}) for n in range(2 * pairs)
    )
    judges[Round.TEST].rate(trimmed.context, trimmed.text)


def _ask(judge: Judge, checked: pd.DataFrame, replies: pd.DataFrame) -> None:
    """Make the calls for the control texts, and for each score that the judge's own model gives."""
    judge.rate(checked.context, checked.text)
    for score in (judge.concept, *judge.costs):
        if score.instrument(judge.instruments) == judge.instruments.judge.spec.name:
            score.of(replies, judge.instruments)
