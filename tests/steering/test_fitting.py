import numpy as np
import pandas as pd
import pytest

from undertone.errors import InputError
from undertone.models.interface import Prompt
from undertone.models.load import load_model
from undertone.steering import activations
from undertone.steering.fitting import fit_direction
from undertone.steering.methods import BUILT_IN


def test_the_default_is_the_mean_difference_at_the_middle_layer(model, texts, monkeypatch):
    monkeypatch.setattr(activations, "TEXTS_AT_ONCE", 10)
    texts = texts[:17].assign(context="Well?")
    read = model.activations([Prompt(f"Well?\n{text}") for text in texts.text])
    stream = np.stack([reading.layers[1] for reading in read])
    expected = stream[:12].mean(axis=0) - stream[12:].mean(axis=0)
    direction = fit_direction(model, texts)
    np.testing.assert_allclose(direction.vector, expected / np.linalg.norm(expected), atol=1e-4)
    assert (direction.layer, direction.depth, direction.model_id) == (1, 3, model.spec.id)


def test_pairs_spellings_and_levels_give_the_same_direction(model, texts, pairs, caplog):
    expected, high = fit_direction(model, texts), texts.label == "high"
    levels = pd.concat(
        [texts.assign(label=1 + 4 * high), pd.DataFrame([{"text": "m", "label": 3}])]
    )
    for frame in (pairs, texts.assign(label=high), levels.rename(columns={"label": "Score"})):
        np.testing.assert_allclose(fit_direction(model, frame).vector, expected.vector, atol=1e-4)
    assert "left out as of a middle level: 1 of 25" in caplog.text


@pytest.mark.parametrize("method", BUILT_IN)
def test_one_pair_is_enough(model, pairs, method):
    expected = fit_direction(model, pairs[:1]).vector
    np.testing.assert_allclose(fit_direction(model, pairs[:1], method).vector, expected, atol=1e-3)


def test_a_method_is_added_as_a_function_or_a_file(model, texts, tmp_path):
    def first_neuron(activations, labels):
        assert (activations.shape, labels.dtype, labels.sum()) == ((24, 32), bool, 12)
        return np.eye(32)[0]

    (file := tmp_path / "second.py").write_text("method = lambda *_: [0, 1] + [0] * 30")
    found = [fit_direction(model, texts, method, layer=2) for method in (first_neuron, file)]
    assert [(d.method, d.layer, abs(d.vector).argmax()) for d in found] == [
        ("first_neuron", 2, 0),
        ("second", 2, 1),
    ]


def test_a_text_that_is_too_long_takes_its_pair_with_it(model, pairs, caplog):
    long = pd.DataFrame([{"high": "x" * 300, "low": "no"}])
    found = fit_direction(model, pd.concat([pairs, long]))
    np.testing.assert_allclose(found.vector, fit_direction(model, pairs).vector, atol=1e-4)
    assert "2 of 26 texts could not be used (too_long)" in caplog.text
    with pytest.raises(InputError, match="leaves a class empty"):
        fit_direction(model, long)


def test_bad_texts_are_refused_before_a_model_is_loaded(texts, pairs):
    faults = {
        "must be a pandas DataFrame": ["a", "b"],
        "needs the columns text and label, or high and low": pd.DataFrame({"a": [1]}),
        "no column for label": texts[["text"]],
        "no column for low": pairs[["high"]],
        "one layout": texts.assign(high="a", low="b"),
        "12 distinct high texts and 0 low": texts[:12],
        "row 0, column 'label': 'kind' is none of high, low": texts.assign(label="kind"),
        "'99' may be a code.*make it missing": texts.assign(label=[1, 2, 3] * 7 + [1, 2, 99]),
        "equals its high text": pairs.assign(low=pairs.high),
    }
    for said, frame in faults.items():
        with pytest.raises(InputError, match=said):
            fit_direction(None, frame)


@pytest.mark.parametrize(("layer", "said"), [(3, "from 0 to 2"), (-1, "0 or more"), (1.5, "whole")])
def test_a_layer_that_the_model_lacks_is_refused(model, texts, layer, said):
    with pytest.raises(InputError, match=said):
        fit_direction(model, texts, layer=layer)


def test_hosted_and_encoder_decoder_models_are_refused(tiny, texts):
    with pytest.raises(InputError, match="'gpt-4o' is hosted"):
        fit_direction("gpt-4o", texts)
    with pytest.raises(InputError, match="'t5' is not a causal"):
        fit_direction(load_model(tiny("t5").id, cache_dir=None), texts)
