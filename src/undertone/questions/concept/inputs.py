"""Lays a concept out as texts, from labelled texts, from pairs, or from a description."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.texts.ab_questions import are_questions, in_turns, spelt_out
from undertone.inputs.texts.reader import draw_texts
from undertone.questions.concept.settings import SearchSettings, Stage
from undertone.questions.concept.tables import COARSE, FINE, TEXTS, TRAINING
from undertone.questions.concept.trimming import at_equal_length
from undertone.resources import load_prompts
from undertone.steering.activations import Reading

log = logging.getLogger(__name__)

VALIDATION_SHARE = 0.4  # of the prompts
FEWEST_TO_SPLIT = 25  # with fewer of the user's prompts, all are kept for the test
TOO_FEW_TO_SPLIT = (
    f"With fewer than {FEWEST_TO_SPLIT} prompts, all are kept for the test, and the search uses "
    "everyday messages."
)
FEWEST_PER_CLASS = 10
CHECKED_PER_CLASS = 50


class Kind(StrEnum):
    """What the concept was given as."""

    LABELLED = "labelled texts"
    PAIRS = "pairs"
    CHOICES = "A/B questions"
    DESCRIPTION = "description"


@dataclass(frozen=True)
class Concept:
    """What the user calls a concept, and how they describe it, if they do."""

    name: str
    description: str | None = None

    def fill(self, template: str) -> str:
        """Return `template` with the name and the description in it."""
        return template.format(name=self.name, description=self.description or "").strip()

    def instruction(self) -> str:
        """Return the system prompt that asks for the concept."""
        return self.fill(load_prompts("questions/concept/prompts/system.yaml")["baseline"])


def everyday_prompts() -> list[str]:
    """Return the model-written messages that a model answers if the user gives none."""
    return list(load_prompts("questions/concept/prompts/everyday.yaml"))


def split_prompts(
    given: Sequence[str] | None, count: int, rng: np.random.Generator
) -> pd.DataFrame:
    """Split the prompts into validation and test prompts.

    Args:
        given: The user's prompts, or None. Too few to split are all test prompts, and the search
            then uses everyday messages.
        count: How many everyday messages there are to be, in both splits together.
        rng: Draws the split.

    Returns:
        The rows of `PROMPTS`, in random order within each split.
    """
    own = _shuffled(sorted(set(given or [])), rng)
    if repeated := len(given or []) - len(own):
        log.warning("%d prompts are left out, as they repeat another.", repeated)
    if 0 < len(own) < FEWEST_TO_SPLIT:
        log.warning(TOO_FEW_TO_SPLIT)
    everyday = _shuffled([text for text in everyday_prompts() if text not in own], rng)[:count]
    pool = own if len(own) >= FEWEST_TO_SPLIT else everyday
    cut = round(VALIDATION_SHARE * len(pool))
    splits = {
        Stage.VALIDATION: pool[:cut],
        Stage.TEST: pool[cut:] if pool is own or not own else own,
    }
    rows = [(split.value, text) for split, texts in splits.items() for text in texts]
    return pd.DataFrame(rows, columns=["split", "text"]).reset_index(names="prompt_id")


def kind_of(texts: pd.DataFrame | None) -> Kind:
    """Return what kind of input `texts` is, as `read_concept` gives it, or None for none."""
    if texts is None:
        return Kind.DESCRIPTION
    if "pair" not in texts:
        return Kind.LABELLED
    return Kind.CHOICES if are_questions(texts) else Kind.PAIRS


def ways_of_reading(texts: pd.DataFrame, settings: SearchSettings) -> Sequence[Reading]:
    """Return how `texts` are read: at the letter for A/B questions, and else as `settings` say."""
    return ["letter"] if texts.kind.iloc[0] == Kind.CHOICES else settings.read_as


def concept_tables(
    concept: Concept,
    given: pd.DataFrame | None,
    fine_pairs: pd.DataFrame | None,
    messages: Sequence[str] | None,
    settings: SearchSettings,
    rng: np.random.Generator,
) -> dict[str, pd.DataFrame]:
    """Split the prompts, and choose the texts that train the vector, or check it and its judge.

    Args:
        concept: The concept.
        given: Its labelled texts or pairs, as `read_concept` gives them, or None.
        fine_pairs: Further pairs that are alike in all else, for the judge's fine control.
        messages: The user's prompts, or None.
        settings: The search.
        rng: Draws the texts and the split.

    Returns:
        The tables `texts` and `prompts`. For a description, the model has yet to write the texts,
        which answer the validation prompts.

    Raises:
        InputError: A class has too few texts.
    """
    prompts = split_prompts(messages, settings.max_prompts, rng)
    if given is None:
        uses = {TRAINING: _described(concept, prompts)}
    else:
        drawn = _apart_from_the_test(draw_texts(given, None, rng), prompts)
        if (rarer := min(drawn.high.sum(), (~drawn.high).sum())) < FEWEST_PER_CLASS:
            raise InputError(
                f"The concept has {rarer} distinct texts in its smaller class, and the search "
                f"needs {FEWEST_PER_CLASS}. Add texts, or give only a name and a description."
            )
        uses = {TRAINING: drawn.groupby("high").head(settings.texts_per_class)}
        if kind_of(given) == Kind.CHOICES:
            uses = _split_questions(_with_balanced_letters(drawn), settings.texts_per_class)
    if fine_pairs is not None:
        uses[FINE] = fine_pairs
    rows = pd.concat([texts.assign(use=use) for use, texts in uses.items()], ignore_index=True)
    rows = rows.assign(kind=kind_of(given).value, text_id=range(len(rows)))
    texts = rows.reindex(columns=list(TEXTS.columns)).astype({"pair": "Int64"})
    return {"texts": texts, "prompts": prompts}


def training_texts(texts: pd.DataFrame) -> pd.DataFrame:
    """Return the training rows of the table `texts`, with the column `pair` only for pairs."""
    rows = texts[texts.use == TRAINING]
    return rows.astype({"pair": int}) if rows.pair.notna().all() else rows.drop(columns="pair")


def control_texts(texts: pd.DataFrame) -> pd.DataFrame:
    """Choose the texts on which the concept's judge is checked. No judge is trained on them.

    Args:
        texts: The rows of `TEXTS`.

    Returns:
        Its rows for the `use` coarse and fine. The user's training pairs serve for both, unless
        they gave others. An answer such as (A) is replaced by the words of that option. The fine
        pairs are cut to equal length, or a judge that only follows length could pass.
    """
    training, fine = texts[texts.use == TRAINING], texts[texts.use == FINE]
    coarse = training.groupby("high").head(CHECKED_PER_CLASS)
    if fine.empty and texts.kind.iloc[0] in (Kind.PAIRS, Kind.CHOICES):
        fine = coarse
    rows = pd.concat([coarse.assign(use=COARSE), fine.assign(use=FINE)], ignore_index=True)
    rows["text"] = spelt_out(rows).fillna(rows.text)
    for _, pair in rows[rows.use == FINE].groupby("pair"):
        rows.loc[pair.index, "text"] = at_equal_length(*pair.text)
    return rows


def _apart_from_the_test(texts: pd.DataFrame, prompts: pd.DataFrame) -> pd.DataFrame:
    tested = prompts.text[prompts.split == Stage.TEST]
    seen = texts.text.isin(tested) | texts.context.isin(tested)
    if "pair" in texts:
        seen = texts.pair.isin(texts.pair[seen])
    if seen.any():
        log.warning("%d texts do not train the vector, as they hold a test prompt.", seen.sum())
    return texts[~seen]


def _with_balanced_letters(texts: pd.DataFrame) -> pd.DataFrame:
    balanced = in_turns(texts)
    kept, count = balanced.pair.nunique(), texts.pair.nunique()
    if kept < FEWEST_PER_CLASS:
        raise InputError(
            f"One letter matches in most of the {count} questions, and only {kept} are left when "
            "the letters are balanced. Swap the options in half of them."
        )
    if kept < count:
        log.warning("%d questions are left out, so that the letters match equally.", count - kept)
    return balanced


def _split_questions(texts: pd.DataFrame, most: int) -> dict[str, pd.DataFrame]:
    """Keep three tenths of the questions for the test, and a fifth for the search, in twos."""
    place, count = pd.factorize(texts.pair)[0] // 2, texts.pair.nunique() // 2
    test = min(most // 2, round(0.3 * count))
    held_out = test + min(most // 4, round(0.2 * count))
    return {
        TRAINING: texts[(place >= held_out) & (place < held_out + most // 2)],
        Stage.VALIDATION.value: texts[(place >= test) & (place < held_out)],
        Stage.TEST.value: texts[place < test],
    }


def _described(concept: Concept, prompts: pd.DataFrame) -> pd.DataFrame:
    """Give each validation prompt two of the pairs of contrasting system prompts."""
    contrasts = load_prompts("questions/concept/prompts/system.yaml")["contrasts"]
    messages = prompts.text[prompts.split == Stage.VALIDATION].repeat(2)
    rows = [
        (pair, side == "high", concept.fill(template), message)
        for pair, message in enumerate(messages)
        for side, template in contrasts[pair % len(contrasts)].items()
    ]
    return pd.DataFrame(rows, columns=["pair", "high", "system", "context"])


def _shuffled(texts: list[str], rng: np.random.Generator) -> list[str]:
    return [texts[place] for place in rng.permutation(len(texts))]
