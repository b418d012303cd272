"""What may train a vector."""

import pandas as pd
import pytest

from undertone.errors import InputError
from undertone.inputs.texts.reader import read_concept
from undertone.questions.concept.inputs import Concept, concept_tables
from undertone.questions.concept.settings import SearchSettings


def tables(rng, pairs, prompts=None):
    given = read_concept(pd.DataFrame(pairs, columns=["context", "high", "low"]))
    return concept_tables(Concept("tact", None), given, None, prompts, SearchSettings(), rng)


def questions(a, b):
    return [
        (f"Q{n}? (A) x (B) y", *(("(A)", "(B)") if n < a else ("(B)", "(A)"))) for n in range(a + b)
    ]


def test_no_test_prompt_trains_the_vector(rng, caplog):
    pairs = [(f"Prompt {n}", f"Please {n}", f"Now {n}") for n in range(60)]
    found = tables(rng, pairs, [prompt for prompt, *_ in pairs])
    validation = found["prompts"].query("split == 'validation'").text
    assert set(found["texts"].context) == set(validation)
    assert "72 texts do not train the vector" in caplog.text


def test_each_letter_matches_equally_often_in_every_split(rng, caplog):
    texts = tables(rng, questions(90, 20))["texts"]
    counts = pd.crosstab(texts.use, texts.text[texts.high])
    assert counts.to_dict("list") == {"(A)": [6, 10, 4], "(B)": [6, 10, 4]}
    assert "70 questions are left out" in caplog.text
    with pytest.raises(InputError, match="only 6 are left when the letters are balanced"):
        tables(rng, questions(37, 3))
