"""A/B questions, as in contrastive activation addition: pairs whose texts are options' letters."""

import re

import numpy as np
import pandas as pd

OPTION = r"(?i)^\W*([a-z1-9]|yes|no)\W*$"  # an answer to an A/B question, such as " (A)"


def are_questions(texts: pd.DataFrame) -> bool:
    """Say whether a concept's texts are A/B questions."""
    return "pair" in texts and bool((letters(texts.text).notna() & (texts.context != "")).all())


def letters(answers: pd.Series) -> pd.Series:
    """Read the option that each answer names, in capitals, or null if it is no option."""
    return answers.astype("str").str.extract(OPTION)[0].str.upper()


def up_to_letter(answers: pd.Series) -> list[str]:
    """Cut what follows each answer's letter, which is then its last token."""
    return list(answers.str.replace(r"\W+$", "", regex=True))


def without_letters(activations: np.ndarray, answers: pd.Series) -> np.ndarray:
    """Give the activations of every letter the same mean.

    Where each letter matches equally often, the mean difference stays as it is. Elsewhere, as in a
    fold or a resample, it would mostly be the difference between the letters.
    """
    centred, mean = activations.copy(), activations.mean(axis=0)
    for rows in answers.groupby(letters(answers).to_numpy()).indices.values():
        centred[rows] += mean - activations[rows].mean(axis=0)
    return centred


def spelt_out(texts: pd.DataFrame) -> pd.Series:
    """Find the words of each answer in its question, or null where that lists none."""
    found = map(_words_of, texts.context, letters(texts.text))
    return pd.Series(list(found), texts.index, "str")


def in_turns(texts: pd.DataFrame) -> pd.DataFrame:
    """Balance the letters, so that a vector which only favours one of them gains nothing.

    The questions come in twos with opposite answers. One that has no partner is left out.
    """
    named = texts.assign(letter=letters(texts.text))
    sides = named.pivot(index="pair", columns="high", values="letter")
    matching, other = sides[True], sides[False]
    couple = pd.DataFrame(
        {
            "turn": sides.groupby([matching, other]).cumcount(),
            "options": (matching + other).where(matching < other, other + matching),
        }
    )
    kept = couple[couple.duplicated(keep=False)].sort_values(["turn", "options"], kind="stable")
    place = texts.pair.map(pd.Series(range(len(kept)), kept.index)).dropna()
    return texts.loc[place.sort_values(kind="stable").index]


def _words_of(question: str, letter: object) -> str | None:
    if not isinstance(letter, str):
        return None
    # An option starts with (A) anywhere, or with A), A. or A: at the start of a line.
    start = r"(?:\({0}\)|^[ \t]*{0}[.):]\s)"
    end = rf"(?={start.format('[A-Z1-9]')}|Answer:|\Z)"
    pattern = rf"{start.format(letter)}\s*(.+?)\s*{end}"
    options = re.findall(pattern, question, re.DOTALL | re.MULTILINE | re.IGNORECASE)
    return options[-1] if options else None
