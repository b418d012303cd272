"""Lists the language-model calls of a search and its test, for the cost estimate."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from undertone.models.interface import Decoding, LanguageModel, Prompt
from undertone.questions.concept.fluency import damaged
from undertone.questions.concept.inputs import control_texts
from undertone.questions.concept.judging import Judge
from undertone.questions.concept.settings import SearchSettings, Stage
from undertone.questions.concept.tables import Condition
from undertone.questions.concept.trimming import BASELINES


def dry_run(
    model: LanguageModel,
    judges: Mapping[Stage, Judge],
    texts: pd.DataFrame,
    prompts: pd.DataFrame,
    candidates: int,
    settings: SearchSettings,
) -> None:
    """Make the calls on models that only count them. Every reply is taken to be long and new.

    Args:
        model: Stands for the steered model.
        judges: Each round's judge.
        texts: The rows of `TEXTS`.
        prompts: The rows of `PROMPTS`.
        candidates: The number of candidate vectors.
        settings: The search.
    """

    def write(asked: list[Prompt], sample: int) -> list[str]:
        replies = model.generate(asked, Decoding(settings.max_new_tokens, sample=sample))
        return [f"{model.spec.name} {reply.text}" for reply in replies]

    blank = texts[texts.text.isna()]
    written = write(list(map(Prompt, blank.context, blank.system)), 0)
    shown = control_texts(texts.fillna({"text": pd.Series(written, blank.index, "str")}))
    validation, test = (prompts[prompts.split == s].text for s in (Stage.VALIDATION, Stage.TEST))
    rounds = {
        Stage.SCREENING: (
            validation.head(settings.screening_prompts),
            candidates * len(settings.screening_strengths),
        ),
        Stage.VALIDATION: (
            validation,
            min(candidates, settings.finalists) * len(settings.strengths),
        ),
        Stage.TEST: (test, 3 + settings.refits + settings.random_per_prompt),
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
        judges[stage].ask(shown, replies)
    # Trimming is taken to change both replies in each compared pair.
    pairs = sum(map(len, BASELINES.values())) + settings.random_per_prompt - 1
    trimmed = pd.concat(
        pd.DataFrame({"context": test, "text": parts[0].text + f" {n}"}) for n in range(2 * pairs)
    )
    judges[Stage.TEST].ask(trimmed, replies.head(0))
