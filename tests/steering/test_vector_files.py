from dataclasses import replace
from types import SimpleNamespace

import gguf
import numpy as np
import pandas as pd
import pytest
from transformers import AutoConfig

from undertone.errors import InputError
from undertone.questions.concept.settings import file_stem
from undertone.steering.direction import Direction
from undertone.steering.export import export, usage, with_evidence
from undertone.steering.model_match import LLAMA_CPP_NAMES

PLAIN = Direction(np.arange(8) - 3, 2, 5.0, model_id="a/b", depth=6, model_type="llama")
FULL = replace(PLAIN, alpha=2.5, evidence=[{"answer": "yes", "n": 3}], further={4: np.ones(8)})


def write_gguf(path, tensors, architecture="controlvector", hint="mistral"):
    """The layout that repeng and llama.cpp's own generator write."""
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_string("controlvector.model_hint", hint)
    writer.add_uint32("controlvector.layer_count", len(tensors))
    for layer, tensor in tensors.items():
        writer.add_tensor(f"direction.{layer}", np.asarray(tensor, np.float32))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


@pytest.mark.parametrize("suffix", ["safetensors", "gguf", "GGUF"])
@pytest.mark.parametrize("direction", [PLAIN, FULL])
def test_every_field_survives_a_file(tmp_path, direction, suffix):
    direction.save(path := tmp_path / f"mine.{suffix}")
    assert Direction.load(path) == direction != replace(direction, vector=np.ones(8))


@pytest.mark.parametrize(("direction", "strength"), [(PLAIN, 1), (FULL, 2.5)])
def test_a_gguf_holds_the_offset_at_the_recommended_strength(tmp_path, direction, strength):
    direction.save(path := tmp_path / "mine.gguf")
    reader = gguf.GGUFReader(path)
    assert reader.fields["controlvector.model_hint"].contents() == "llama"
    assert reader.tensors[0].name == "direction.2"
    np.testing.assert_allclose(reader.tensors[0].data, direction.offset(strength), rtol=1e-6)


def test_a_vector_from_repeng_keeps_its_layers_and_their_lengths(tmp_path, rng):
    tensors = dict(enumerate(rng.normal(size=(5, 8)), 1))
    path = write_gguf(tmp_path / "theirs.gguf", tensors | {6: np.zeros(8)})
    direction = Direction.load(path)
    assert (direction.layer, direction.model_type, direction.alpha) == (3, "mistral", None)
    found = {3: direction.offset(1), **direction.further}
    np.testing.assert_allclose([found[n] for n in sorted(found)], [*tensors.values()], rtol=1e-5)
    one = Direction.load(path, layers=[4])
    assert (one.layer, one.further) == (4, {})
    with pytest.raises(InputError, match="steers the layers 1, 2, 3, 4, 5"):
        Direction.load(path, layers=[5, 9])


def test_what_is_no_control_vector_is_refused(tmp_path):
    whole = write_gguf(tmp_path / "whole.gguf", {1: np.ones(64)}).read_bytes()
    for name, content in {"cut": whole[:-100], "empty": b"", "text": b"hello there"}.items():
        (tmp_path / f"{name}.gguf").write_bytes(content)
    write_gguf(tmp_path / "none.gguf", {})
    write_gguf(tmp_path / "uneven.gguf", {1: np.ones(4), 2: np.ones(8)})
    for name in ("cut", "empty", "text", "none", "uneven"):
        with pytest.raises(InputError, match=f"{name}.gguf holds no valid direction"):
            Direction.load(tmp_path / f"{name}.gguf")
    with pytest.raises(InputError, match="no control vector"):
        Direction.load(write_gguf(tmp_path / "model.gguf", {1: np.ones(4)}, "llama"))


def test_layer_0_has_no_gguf(tmp_path):
    first = replace(PLAIN, layer=0, alpha=1)
    with pytest.raises(InputError, match="layer 0"):
        first.save(tmp_path / "mine.gguf")
    assert export(first, tmp_path, "mine") == list(tmp_path.iterdir())


def test_an_export_names_no_folder_and_keeps_users_text_out_of_its_lines():
    mine = replace(PLAIN, model_id='/home/me/it"s')
    shipped = with_evidence(mine, 3, pd.DataFrame({"value": [np.nan]}))
    assert (shipped.model_id, shipped.evidence) == ('it"s', [{"value": None}])
    (_, python), (file, shell) = usage(shipped, file_stem("Dry wit; rm -r ../x")).values()
    assert (file, shell.split()[-1]) == ("dry_wit_rm_r_x.gguf",) * 2
    assert 'it"s' in compile(python, "pasted", "exec").co_consts


@pytest.mark.parametrize(
    ("model_type", "hint"),
    [
        ("gemma3_text", "gemma3"),
        ("mistral", "llama"),
        ("qwen3_moe", "qwen3moe"),
        ("gpt_oss", "gpt-oss"),
    ],
)
def test_the_hint_is_llama_cpps_and_either_programs_name_is_accepted(tmp_path, model_type, hint):
    replace(PLAIN, model_type=model_type).save(path := tmp_path / "mine.gguf")
    assert gguf.GGUFReader(path).fields["controlvector.model_hint"].contents() == hint
    assert Direction.load(path).model_type == model_type
    config = AutoConfig.for_model(model_type, hidden_size=8, num_attention_heads=2)
    network = SimpleNamespace(config=config)
    for name in (hint, model_type, "unknown"):
        Direction.load(write_gguf(path, {1: np.ones(8)}, hint=name)).check_fits(network, range(6))
    with pytest.raises(InputError, match="is for a bloom model"):
        Direction.load(write_gguf(path, {1: np.ones(8)}, hint="bloom")).check_fits(
            network, range(6)
        )
    with pytest.raises(InputError, match="is for a llama model"):
        PLAIN.check_fits(network, range(6), "a/b")


def test_every_listed_architecture_is_one_of_llama_cpps():
    assert set(LLAMA_CPP_NAMES.values()) <= set(gguf.MODEL_ARCH_NAMES.values())


@pytest.mark.parametrize("name", ["model.safetensors", "model.gguf"])
def test_saving_replaces_a_vector_and_no_other_file(tmp_path, name):
    for layer in (1, 2):
        Direction([1.0, 2.0], layer=layer).save(path := tmp_path / name)
    assert Direction.load(path).layer == 2
    path.write_bytes(b"a model's weights")
    with pytest.raises(InputError, match="is no steering vector, and would be lost"):
        Direction([1.0, 2.0], layer=1).save(path)
    assert path.read_bytes() == b"a model's weights"
