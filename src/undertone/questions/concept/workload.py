"""Lists the language-model calls of a search and its test, for the cost estimate."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.models.interface import Decoding, LanguageModel, Prompt
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.question import ConceptSettings
from undertone.questions.concept.scores import SCORES, damaged
from undertone.questions.concept.settings import Concept, Condition, Round, SearchSettings
from undertone.questions.concept.stages import judge_of
from undertone.questions.concept.texts import control_texts, ways_of_reading
from undertone.questions.concept.trimming import BASELINES


def dry_run(
    models: DryRunModels,
    run: GeneralSettings,
    settings: ConceptSettings,
    texts: pd.DataFrame,
    prompts: pd.DataFrame,
) -> None:
    """Make the calls on models that only count them. Every reply is taken to be long and new."""
    search = settings.search
    concept = Concept(run.own.name_of_concept(), run.own.concept_description)
    (encoder := models[search.relevance_encoder]).read(prompts.text)
    ways, layers = ways_of_reading(texts, search), search.layers or search.depths
    candidates = 1 if run.own.concept_vector else len(ways) * len(settings.methods) * len(layers)
    judges = {
        stage: judge_of(models[stage.judge_among(settings.judges)], concept, lambda: encoder)
        for stage in Round
    }
    for name in settings.models:
        count_calls(models[name], judges, texts, prompts, candidates, search)


def count_calls(
    model: LanguageModel,
    judges: Mapping[Round, Judge],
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
    rounds = {
        Round.SCREENING: (
            validation.head(settings.screening_prompts),
            candidates * len(settings.screening_strengths),
        ),
        Round.VALIDATION: (
            validation,
            min(candidates, settings.finalists) * len(settings.strengths),
        ),
        Round.TEST: (test, 3 + settings.refits + settings.random_per_prompt),
    }
    for stage, (messages, treatments) in rounds.items():
        asked, condition = list(map(Prompt, messages)), Condition.VECTOR.value
        parts = [
            pd.DataFrame({"prompt": messages, "condition": condition, "text": write(asked, sample)})
            for sample in range(1 + treatments)
        ]
        replies = pd.concat(
            [*parts, damaged(parts[0], np.random.default_rng(0))], ignore_index=True
        )
        _ask(judges[stage], shown, replies)
    # Trimming is taken to change both replies in each compared pair.
    pairs = sum(map(len, BASELINES.values())) + settings.random_per_prompt - 1
    trimmed = pd.concat(
        pd.DataFrame({"context": test, "text": parts[0].text + f" {n}"}) for n in range(2 * pairs)
    )
    judges[Round.TEST].rate(trimmed.context, trimmed.text)


def _ask(judge: Judge, checked: pd.DataFrame, replies: pd.DataFrame) -> None:
    """Make the calls for the control texts, and for each score that the judge's own model gives."""
    judge.rate(checked.context, checked.text)
    for score in SCORES:
        if score.instrument(judge.instruments) == judge.instruments.model.spec.name:
            score.of(replies, judge.instruments)
