"""What may train a vector."""

import pandas as pd
import pytest
from support.scripted import Scripted
from support.tiny_models import build_entailment

from undertone import load_model
from undertone.errors import InputError
from undertone.models.interface import Prompt
from undertone.questions.concept.scores import CONCEPT, Instruments
from undertone.questions.concept.settings import Concept
from undertone.questions.concept.stages import choose_texts
from undertone.questions.concept.tune import search_settings


def tables(pairs, prompts=None):
    given = pd.DataFrame(pairs, columns=["context", "high", "low"])
    return choose_texts(Concept("tact"), given, None, prompts, search_settings(), 0)


def questions(a, b):
    return [
        (f"Q{n}? (A) x (B) y", *(("(A)", "(B)") if n < a else ("(B)", "(A)"))) for n in range(a + b)
    ]


def test_no_test_prompt_trains_the_vector(caplog):
    pairs = [(f"Prompt {n}", f"Please {n}", f"Now {n}") for n in range(60)]
    found = tables(pairs, [prompt for prompt, *_ in pairs])
    validation = found["prompts"].query("split == 'validation'").text
    assert set(found["texts"].context) == set(validation)
    assert "as they hold a test prompt: 72." in caplog.text


def test_each_letter_matches_equally_often_in_every_split(caplog):
    texts = tables(questions(90, 20))["texts"]
    counts = pd.crosstab(texts.use, texts.text[texts.high])
    assert counts.to_dict("list") == {"(A)": [6, 10, 4], "(B)": [6, 10, 4]}
    assert "to balance the letters: 70." in caplog.text
    with pytest.raises(InputError, match="only 6 are left when the letters are balanced"):
        tables(questions(37, 3))


@pytest.mark.parametrize("rates_by", ["scale", "yes_no"])
def test_a_judge_is_told_the_concept_whatever_braces_it_holds(rates_by):
    model = Scripted(lambda _: "7" if rates_by == "scale" else 1.0, rates_by)
    texts = pd.DataFrame({"message": ["", "{why}"], "reply": "Ha."})
    concept = Concept("dry wit", "Jokes with {braces}.")
    assert CONCEPT.measure(Instruments(model, concept), texts) == [1, 1]
    assert all("dry wit" in asked and "Jokes with {braces}." in asked for asked in model.asked)


def test_an_entailment_judge_reads_the_reply_alone_against_the_concept(tmp_path):
    folder = build_entailment("deberta-v2", ("entailment", "not_entailment"), tmp_path / "judge")
    model = load_model(folder, cache_dir=None)
    texts = pd.DataFrame({"message": ["Why?"], "reply": "Ha."})
    statement = "The author speaks with wit. Dry {jokes}."
    (choice,) = model.choose([Prompt("", premise="Ha.", hypotheses=(statement,))], ["yes", "no"])
    found = CONCEPT.measure(Instruments(model, Concept("wit", "Dry {jokes}.")), texts)
    assert found == pytest.approx([choice.probabilities["yes"]])
