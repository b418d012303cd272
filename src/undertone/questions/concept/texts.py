"""Splits the prompts, and chooses the texts that train a concept's vector or check its judge."""

from collections.abc import Sequence
from enum import StrEnum

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.texts.ab_questions import are_questions, in_turns, spelt_out
from undertone.inputs.texts.reader import Note, draw_texts
from undertone.questions.concept.settings import Concept, Round, SearchSettings
from undertone.questions.concept.trimming import at_equal_length
from undertone.resources import load_prompts
from undertone.schema import FLAG, INTEGER, TEXT, Nullable, Table
from undertone.steering.activations import Reading

VALIDATION_SHARE = 0.4  # of the prompts
FEWEST_TO_SPLIT = 25  # with fewer of the user's prompts, all are kept for the test
FEWEST_PER_CLASS = 10
CHECKED_PER_CLASS = 100  # so that the control's AUC is known to about 0.07
Uses = dict[str, pd.DataFrame]  # the texts for each `use`
TRAINING, COARSE, FINE = "training", "coarse", "fine"  # uses of a text, beside the rounds'

TEXTS = Table(
    "The concept's texts. `use` says whether one trains the vector, checks the judge, or is a "
    "held-out A/B question. A description's texts are written by the model, under `system`.",
    key=("text_id",),
    columns={
        "text_id": INTEGER,
        "kind": TEXT,
        "use": TEXT,
        "pair": Nullable(INTEGER),
        "high": FLAG,
        "system": Nullable(TEXT),
        "context": TEXT,
        "text": Nullable(TEXT),
    },
)
PROMPTS = Table(
    "What the model answers. The search sees the validation prompts alone.",
    key=("prompt_id",),
    columns={"prompt_id": INTEGER, "split": TEXT, "text": TEXT},
)


class Kind(StrEnum):
    """What the concept was given as."""

    LABELLED = "labelled texts"
    PAIRS = "pairs"
    CHOICES = "A/B questions"
    DESCRIPTION = "description"


def everyday_prompts() -> list[str]:
    """List the model-written messages that a model answers if the user gives none."""
    return list(load_prompts("questions/concept/prompts/everyday.yaml"))


def split_prompts(
    given: Sequence[str] | None, count: int, rng: np.random.Generator, note: Note
) -> pd.DataFrame:
    """Split the prompts into validation and test prompts, in random order within each.

    If the user gives too few to split, all are test prompts. Everyday messages, `count` in both
    splits together, stand in for those that are lacking.
    """
    own = _shuffled(sorted(set(given or [])), rng)
    if repeated := len(given or []) - len(own):
        note(f"Prompts dropped as repeated: {repeated:,}.")
    if 0 < len(own) < FEWEST_TO_SPLIT:
        note(
            f"With fewer than {FEWEST_TO_SPLIT} prompts, all are kept for the test, and the search "
            "uses everyday messages."
        )
    everyday = _shuffled([text for text in everyday_prompts() if text not in own], rng)[:count]
    pool = own if len(own) >= FEWEST_TO_SPLIT else everyday
    cut = round(VALIDATION_SHARE * len(pool))
    splits = {
        Round.VALIDATION: pool[:cut],
        Round.TEST: pool[cut:] if pool is own or not own else own,
    }
    rows = [(split.value, text) for split, texts in splits.items() for text in texts]
    return pd.DataFrame(rows, columns=["split", "text"]).reset_index(names="prompt_id")


def kind_of(texts: pd.DataFrame | None) -> Kind:
    """Say what a concept was given as, from what `read_concept` made of it."""
    if texts is None:
        return Kind.DESCRIPTION
    if "pair" not in texts:
        return Kind.LABELLED
    return Kind.CHOICES if are_questions(texts) else Kind.PAIRS


def ways_of_reading(texts: pd.DataFrame, settings: SearchSettings) -> Sequence[Reading]:
    """List how the texts are read. A/B questions are always read at their letter."""
    return ["letter"] if texts.kind.iloc[0] == Kind.CHOICES else settings.read_as


def drawn_texts(
    given: pd.DataFrame, prompts: pd.DataFrame, most: int, rng: np.random.Generator, note: Note
) -> Uses:
    """Draw up to `most` training texts of each class, and hold some A/B questions out."""
    drawn = _apart_from_the_test(draw_texts(given, None, rng, note), prompts, note)
    if (rarer := min(drawn.high.sum(), (~drawn.high).sum())) < FEWEST_PER_CLASS:
        raise InputError(
            f"The concept has {rarer} distinct texts in its smaller class, and the search "
            f"needs {FEWEST_PER_CLASS}. Add texts, or give only a name and a description."
        )
    if kind_of(given) == Kind.CHOICES:
        return _split_questions(_with_balanced_letters(drawn, note), most)
    return {TRAINING: drawn.groupby("high").head(most)}


def described_texts(concept: Concept, prompts: pd.DataFrame) -> Uses:
    """Pair contrasting system prompts, two pairs to a validation prompt. They have no text yet."""
    contrasts = load_prompts("questions/concept/prompts/system.yaml")["contrasts"]
    messages = prompts.text[prompts.split == Round.VALIDATION].repeat(2)
    rows = [
        (pair, side == "high", concept.fill(template), message)
        for pair, message in enumerate(messages)
        for side, template in contrasts[pair % len(contrasts)].items()
    ]
    return {TRAINING: pd.DataFrame(rows, columns=["pair", "high", "system", "context"])}


def texts_table(uses: Uses, kind: Kind) -> pd.DataFrame:
    """Lay the texts out as the table `TEXTS`."""
    rows = pd.concat([texts.assign(use=use) for use, texts in uses.items()], ignore_index=True)
    rows = rows.assign(kind=kind.value, text_id=range(len(rows)))
    return rows.reindex(columns=list(TEXTS.columns)).astype({"pair": "Int64"})


def training_texts(texts: pd.DataFrame) -> pd.DataFrame:
    """Pick the training texts, which have the column `pair` only if they are pairs."""
    rows = texts[texts.use == TRAINING]
    return rows.astype({"pair": int}) if rows.pair.notna().all() else rows.drop(columns="pair")


def control_texts(texts: pd.DataFrame) -> pd.DataFrame:
    """Choose the texts for the coarse and the fine control of the concept's judge.

    The user's training pairs serve for both, unless they gave others. An answer such as (A) is
    replaced by the words of that option. The fine pairs are cut to equal length, or a judge that
    only follows length could pass.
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


def _apart_from_the_test(texts: pd.DataFrame, prompts: pd.DataFrame, note: Note) -> pd.DataFrame:
    tested = prompts.text[prompts.split == Round.TEST]
    seen = texts.text.isin(tested) | texts.context.isin(tested)
    if "pair" in texts:
        seen = texts.pair.isin(texts.pair[seen])
    if seen.any():
        note(f"Texts that do not train the vector, as they hold a test prompt: {seen.sum():,}.")
    return texts[~seen]


def _with_balanced_letters(texts: pd.DataFrame, note: Note) -> pd.DataFrame:
    balanced = in_turns(texts)
    kept, count = balanced.pair.nunique(), texts.pair.nunique()
    if kept < FEWEST_PER_CLASS:
        raise InputError(
            f"One letter matches in most of the {count} questions, and only {kept} are left when "
            "the letters are balanced. Swap the options in half of them."
        )
    if kept < count:
        note(f"Questions that the search leaves out, to balance the letters: {count - kept:,}.")
    return balanced


def _split_questions(texts: pd.DataFrame, most: int) -> Uses:
    """Keep three tenths of the questions for the test, and a fifth for the search, in twos."""
    place, count = pd.factorize(texts.pair)[0] // 2, texts.pair.nunique() // 2
    test = min(most // 2, round(0.3 * count))
    held_out = test + min(most // 4, round(0.2 * count))
    return {
        TRAINING: texts[(place >= held_out) & (place < held_out + most // 2)],
        Round.VALIDATION.value: texts[(place >= test) & (place < held_out)],
        Round.TEST.value: texts[place < test],
    }


def _shuffled(texts: list[str], rng: np.random.Generator) -> list[str]:
    return [texts[place] for place in rng.permutation(len(texts))]
