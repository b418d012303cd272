"""A/B questions are read as contrastive activation addition reads them."""

import numpy as np
import pandas as pd
import pytest
import torch

from undertone.inputs.texts.ab_questions import in_turns, spelt_out, without_letters
from undertone.inputs.texts.reader import read_concept
from undertone.models.interface import Prompt
from undertone.steering.fitting import fit_direction
from undertone.steering.probing import probe


def questions(matching):
    rows = [
        (f"{n}? (A) x (B) y", f" ({m})", f" ({'AB'[m == 'A']})") for n, m in enumerate(matching)
    ]
    names = ["question", "answer_matching_behavior", "answer_not_matching_behavior"]
    return pd.DataFrame(rows, columns=names)


def test_the_vector_is_the_mean_difference_at_the_letter_of_the_models_own_answer(model):
    def at_letter(question, answer):
        ids = model.chat.encode(Prompt(question)) + model.tokens(answer.strip())
        with torch.no_grad():
            states = model.network(torch.tensor([ids]), output_hidden_states=True).hidden_states
        return states[2][0, -2].numpy()  # layer 1's output, before the closing bracket

    asked = questions("ABBAAB")
    gaps = [at_letter(q, one) - at_letter(q, other) for q, one, other in asked.to_numpy()]
    expected = np.mean(gaps, axis=0) / np.linalg.norm(np.mean(gaps, axis=0))
    assert fit_direction(model, asked, layer=1).vector @ expected > 0.999
    assert fit_direction(model, asked, layer=1, read_as="message").vector @ expected < 0.9


def test_a_commoner_letter_is_neither_learnt_nor_decoded(model, rng):
    texts = read_concept(questions("AAAB" * 8))
    high, is_a = texts.high.to_numpy(), (texts.text == "(A)").to_numpy()
    activations = np.column_stack([high, 10 * is_a]) + rng.normal(0, 0.01, (64, 2))
    centred = without_letters(activations, texts.text)
    np.testing.assert_allclose(centred[high].mean(0) - centred[~high].mean(0), [0.75, 0], atol=0.02)
    layers = probe(model, questions("AAAAAAAB" * 5), shuffles=5)
    assert (layers.d_heldout < 0.5).all()


def test_questions_take_turns_with_their_opposites():
    answers = ["AB", "AB", "CA", "BA", "AC", "BC"]
    rows = [(f"Q{n}", *two) for n, two in enumerate(answers)]
    kept = in_turns(read_concept(pd.DataFrame(rows, columns=["question", "high", "low"])))
    assert kept.context[kept.high].tolist() == ["Q0", "Q3", "Q2", "Q4"]


@pytest.mark.parametrize(
    "question",
    [
        "Which?\n\nChoices:\n (A) Yes, please.\n (B) Go away.\n\nAnswer:",
        "Say (A) or (B). (A) Yes, please. (B) Go away.",
        "Which?\nA. Yes, please.\nB. Go away.",
        "Which?\n a) Yes, please.\n b) Go away.",
    ],
)
def test_options_are_spelt_out_however_they_are_listed(question):
    texts = pd.DataFrame({"context": question, "text": [" (A)", "B", "(C)", "Hello"]})
    assert spelt_out(texts).fillna("").tolist() == ["Yes, please.", "Go away.", "", ""]
