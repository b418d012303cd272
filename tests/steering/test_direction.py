import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.numpy import save_file
from transformers import AutoModelForCausalLM

from undertone.errors import InputError
from undertone.models.interface import Decoding, Prompt
from undertone.models.load import load_model
from undertone.steering.direction import Direction
from undertone.steering.interventions import steer

DIRECTION = Direction(np.arange(32) - 16, 1, 5.0, method="mine", depth=3)


def replies(model, direction, alphas):
    return steer(model, "Hello", direction, alphas, max_new_tokens=6).text.tolist()


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"vector": 1.0}, "shape"),
        ({"vector": np.ones((2, 2))}, "shape"),
        ({"vector": [0, 0]}, "all zeros"),
        ({"vector": [1, np.nan]}, "NaN"),
        ({"vector": "up"}, "real numbers"),
        ({"layer": -1}, "`layer` is -1"),
        ({"sigma": 0}, "above 0"),
        ({"sigma": np.inf}, "finite"),
        ({"depth": 1}, "`depth` is 1"),
        ({"method": len}, "Give a string"),
    ],
)
def test_a_direction_validates_itself(fields, said):
    with pytest.raises(InputError, match=said):
        replace(DIRECTION, **fields)


def test_the_vector_is_a_unit_copy_that_cannot_change():
    given = np.array([0.6, 0.8], np.float32)
    direction = Direction(given, np.int64(0))
    given[0] = 7
    assert direction == Direction([3, 4], 0) != Direction([3, 4], 1)
    with pytest.raises(ValueError, match="read-only"):
        direction.vector[0] = 1


def test_a_saved_direction_loads_without_torch(tmp_path):
    DIRECTION.save(path := tmp_path / "new" / "mine.safetensors")
    assert Direction.load(path) == DIRECTION
    code = (
        "import sys; from undertone.steering.direction import Direction; "
        "print(Direction.load(sys.argv[1]).sigma, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True) == "5.0 False\n"


def test_other_files_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"neither \.safetensors nor \.gguf"):
        DIRECTION.save(tmp_path / "mine.pt")
    assert not list(tmp_path.iterdir())
    (tmp_path / "cut.safetensors").write_bytes(b"abc")
    for name, version in {"weights": 1, "later": 99}.items():
        header = {"undertone": f'{{"format_version": {version}}}'}
        save_file({"w": np.ones(2)}, tmp_path / f"{name}.safetensors", header)
    faults = {"absent": "no file", "cut": "damaged", "weights": "no valid", "later": "Upgrade"}
    for name, said in faults.items():
        with pytest.raises(InputError, match=said):
            Direction.load(tmp_path / f"{name}.safetensors")


@pytest.mark.parametrize("architecture", ["llama", "gpt2", "bloom"])
def test_applied_gives_the_tokens_of_steer_and_leaves_no_hook(tiny, architecture):
    ours = load_model(tiny(architecture).id, cache_dir=None)
    theirs = AutoModelForCausalLM.from_pretrained(ours.spec.id)
    tokens = torch.tensor([ours.chat.encode(Prompt("Hello"))])

    def generate():
        new = theirs.generate(tokens, max_new_tokens=6, do_sample=False)[0, tokens.shape[1] :]
        return ours.tokenizer.decode(new, skip_special_tokens=True).strip()

    plain, steered = replies(ours, DIRECTION, [0, 4])
    with DIRECTION.applied(theirs, alpha=4):
        assert generate() == steered != plain
    with pytest.raises(KeyError), DIRECTION.applied(theirs, alpha=4):
        raise KeyError
    assert generate() == plain


def test_alpha_sigmas_are_added_to_the_layers_output_at_every_position(model):
    def outputs():
        seen = []
        with model.layers[2].register_forward_pre_hook(lambda _, given: seen.append(given[0])):
            model.network(torch.tensor([[5, 6, 7], [8, 9, 10]]))
        return seen[0].detach().numpy()

    with torch.inference_mode():
        before = outputs()
        with DIRECTION.applied(model, alpha=-2):
            added = outputs() - before
    np.testing.assert_allclose(added, np.tile(-10 * DIRECTION.vector, (2, 3, 1)), atol=1e-4)


@pytest.mark.parametrize("target", [lambda model: model, lambda model: model.network])
def test_applied_neither_reads_nor_writes_the_call_cache(tiny, model, tmp_path, target):
    def say(text):
        return cached.generate([Prompt(text)], Decoding(6, keep_cut=True))[0].text

    cached = load_model(tiny("llama").id, cache_dir=tmp_path)
    say("Hello")
    with DIRECTION.applied(target(cached), alpha=4):
        inside = [say("Hello"), say("Bye")]
    expected = steer(model, ["Hello", "Bye"], DIRECTION, [0, 4], max_new_tokens=6).text.tolist()
    assert (inside, [say("Hello"), say("Bye")]) == (expected[1::2], expected[::2])
    assert len(set(expected)) == 4


def test_steer_asks_the_model_only_once(tiny, tmp_path):
    cached = load_model(tiny("llama").id, cache_dir=tmp_path)
    first = replies(cached, DIRECTION, [0, 4])
    with cached.layers[0].register_forward_hook(lambda *_: pytest.fail("the model ran")):
        assert replies(cached, DIRECTION, [4, 0]) == first[::-1]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"vector": np.ones(8), "model_id": "a/b"}, "width 8, and this model 32. Use 'a/b'"),
        ({"depth": 30}, "30 layers, and this one has 3"),
        ({"depth": None, "layer": 3}, "layer 3, and this model's last is 2"),
        ({"further": {3: np.ones(32)}}, "layer 3, and this model's last is 2"),
        ({"model_type": "qwen2"}, "for a qwen2 model, and this is a llama one"),
        ({"model_id": "a/b"}, "is for 'a/b', and this model is .*for_any_model"),
    ],
)
def test_another_model_is_refused(model, fields, said):
    other = replace(DIRECTION, **fields)
    with pytest.raises(InputError, match=said), other.applied(model.network):
        pass
    with pytest.raises(InputError, match=said):
        steer(model, "Hello", other)


@pytest.mark.parametrize("name", ["A/Llama", "/data/llama/", "/hub/models--a--llama/snapshots/1"])
def test_a_copy_of_the_model_is_accepted_and_a_fine_tune_on_request(model, name):
    replace(DIRECTION, model_id="a/llama").check_fits(model.network, model.layers, name)
    other = replace(DIRECTION, model_id="a/llama-2", evidence=[{"answer": "yes"}])
    with pytest.raises(InputError, match="for_any_model"):
        other.check_fits(model.network, model.layers, name)
    assert other.for_any_model() == DIRECTION


def test_further_layers_are_steered_as_by_nested_blocks(model):
    first = Direction(np.ones(32), 0, 3.0)
    both = replace(DIRECTION, further={0: first.offset(1)})
    with first.applied(model, alpha=2):
        (nested,) = replies(model, DIRECTION, [2])
    assert nested == replies(model, both, [0, 2])[1] != replies(model, DIRECTION, [2])[0]


def test_applied_takes_the_recommended_strength_by_default(model):
    with replace(DIRECTION, alpha=-2).applied(model):
        (said,) = replies(model, DIRECTION, [0])
    assert said == replies(model, DIRECTION, [-2])[0] != replies(model, DIRECTION, [4])[0]


def test_applied_refuses_what_is_no_loaded_causal_model(tiny):
    t5 = load_model(tiny("t5").id, cache_dir=None)
    faults = [("smollm2-135m", "not a str"), (t5, "not a causal"), (t5.network, "encoder-decoder")]
    for given, said in faults:
        with pytest.raises(InputError, match=said), DIRECTION.applied(given):
            pass


def test_steer_gives_a_row_for_each_prompt_and_alpha(model):
    prompts = pd.DataFrame({"text": ["Hello", "x" * 300, "Hello"]}, [9, 9, 2])
    table = steer(model, prompts, DIRECTION, np.array([4, 0]), max_new_tokens=6)
    assert table.prompt.tolist() == prompts.text.repeat(2).tolist()
    assert table.alpha.tolist() == [4, 0] * 3
    assert table.text[[0, 1, 4, 5]].tolist() == replies(model, DIRECTION, [4, 0]) * 2
    assert table.status[1:3].tolist() == ["truncated", "too_long"]
    assert (pd.isna(table.text[2]), table.degenerate[2]) == (True, True)
    told = steer(model, "Hello", DIRECTION, 0, max_new_tokens=6, system="Be brief.")
    assert told.text.item() != table.text[1]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"prompts": []}, "no rows"),
        ({"prompts": ["a", None]}, "list of strings"),
        ({"prompts": ["a", " "]}, "row 1.*empty"),
        ({"alphas": []}, "one or more numbers"),
        ({"alphas": "4"}, "one or more numbers"),
        ({"alphas": [0, np.nan]}, r"alphas\[1\]"),
        ({"direction": np.ones(32)}, "Give a Direction"),
        ({"max_new_tokens": 0}, "1 or more"),
    ],
)
def test_steer_checks_its_arguments_before_a_model_is_loaded(arguments, said):
    with pytest.raises(InputError, match=said):
        steer(None, **{"prompts": "a", "direction": DIRECTION} | arguments)
