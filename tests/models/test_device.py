"""torch's answers are faked, as those of machines whose GPU it can or cannot use."""

from unittest.mock import Mock

import pytest
import torch
import transformers
from accelerate.utils import send_to_device
from support.tiny_models import build_reader

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.local import device, loading
from undertone.models.local.decoding import noise_stream
from undertone.models.local.device import best_device, check_device
from undertone.models.local.loading import load_weights
from undertone.models.local.packing import packs
from undertone.models.local.precision import resolve_dtype
from undertone.workflow.resources import Needs

OLD_DRIVER = RuntimeError("The NVIDIA driver on your system is too old (found version 12040).")
V100 = torch.AcceleratorError("CUDA error: no kernel image is available for execution\nHints")
NO_CUDA = AssertionError("Torch not compiled with CUDA enabled")


@pytest.fixture
def machine(monkeypatch):
    """Takes an error, or None, for each GPU that torch counts."""

    def fake(*errors, shown=None, counted=None):
        def multiply(on):
            if on.type == "cuda" and errors[on.index]:
                raise errors[on.index]

        monkeypatch.setattr(device, "_multiply_on", multiply)
        count = len(errors) if counted is None else counted
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: None)
        monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
        if shown is not None:
            monkeypatch.setenv("CUDA_VISIBLE_DEVICES", shown)
        best_device.cache_clear()

    yield fake
    best_device.cache_clear()


@pytest.mark.parametrize(
    ("errors", "counted"), [([OLD_DRIVER], 1), ([V100], 1), ([None, V100], 2), ([NO_CUDA], 0)]
)
def test_a_job_that_cannot_use_its_gpu_stops_with_the_remedy(machine, tiny, errors, counted):
    spec = tiny("llama")
    machine(*errors, shown="0,1", counted=counted)
    with pytest.raises(InputError, match=r"cu126.*gpu_memory=null") as refusal:
        load_weights(spec)
    assert str(errors[-1])[:30] in str(refusal.value)


def test_a_full_gpu_is_not_blamed_on_the_wheel(machine):
    machine(torch.OutOfMemoryError("CUDA error: out of memory"))
    assert "Free the GPU" in check_device().problem


def test_a_process_that_was_given_no_gpu_is_told_why_it_runs_on_the_cpu(machine, caplog):
    machine(OLD_DRIVER)
    assert best_device().type == "cpu"
    assert "too old" in caplog.text


def test_a_gpu_is_taken_only_if_it_is_shown(machine):
    machine(None, shown="0")
    assert check_device() == (torch.device("cuda"), None)
    machine(OLD_DRIVER, shown="")
    assert check_device(has_gpu=True) == (torch.device("cpu"), None)


def test_a_torch_without_cuda_is_found_out_beside_a_gpu(machine):
    machine(NO_CUDA, counted=0)
    assert check_device().problem is None
    assert "not compiled" in check_device(has_gpu=True).problem


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine's GPU works")
def test_the_real_operation_fails_where_there_is_no_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    assert "cannot use the GPU" in check_device().problem


def test_a_macs_model_is_loaded_on_the_cpu_and_then_moved(monkeypatch, tiny):
    spec, load, places = tiny("llama"), transformers.AutoModelForCausalLM.from_pretrained, []

    def recorded(*arguments, **options):
        places.append(options["device_map"])
        return load(*arguments, **options)

    monkeypatch.setattr(transformers.AutoModelForCausalLM, "from_pretrained", recorded)
    monkeypatch.setattr(loading, "best_device", lambda: torch.device("meta"))
    assert load_weights(spec).network.device.type == "meta"
    assert places == [{"": torch.device("cpu")}]


def test_the_nodes_to_score_do_not_follow_the_inputs_to_the_first_gpu(tiny):
    network = load_weights(tiny("llama")).network
    (pack,) = packs([[3, 4, 5], [3, 4, 6]], network.device)
    ends = [path[-2:] for path in pack.paths.values()]
    expected = pack.logits(network, ends)

    def as_accelerate_does(module, arguments, options):
        return arguments, options | send_to_device(
            {"logits_to_keep": options["logits_to_keep"]}, "meta"
        )

    network.register_forward_pre_hook(as_accelerate_does, with_kwargs=True)
    torch.testing.assert_close(pack.logits(network, ends), expected)


@pytest.mark.parametrize("borrowed", [False, True])
def test_attention_leaves_cudnn_out_only_while_we_run_the_model(tiny, borrowed):
    loaded = load_weights(tiny("llama"))
    with loading.Weights(loaded.network, loaded.tokenizer, borrowed).inference():
        assert not torch.backends.cuda.cudnn_sdp_enabled()
    assert torch.backends.cuda.cudnn_sdp_enabled()


def test_a_sentence_encoder_leaves_cudnn_out_too(tmp_path):
    from undertone.models.local.encoders import SentenceEncoder  # slow to import

    folder = build_reader("bert", tmp_path / "bert")
    encoder, enabled = SentenceEncoder(Model(name="bert", id=str(folder), task="embedding")), []
    encoder.network.transformers_model.embeddings.register_forward_hook(
        lambda *_: enabled.append(torch.backends.cuda.cudnn_sdp_enabled())
    )
    encoder.embed(["So it is."])
    assert enabled == [False]


@pytest.mark.parametrize(("running", "drawing"), [("cuda:1", "cuda:1"), ("mps", "cpu")])
def test_noise_is_drawn_on_cuda_and_else_on_the_cpu(monkeypatch, running, drawing):
    monkeypatch.setattr(torch, "Generator", generator := Mock())
    noise_stream(7, torch.device(running))
    generator.assert_called_once_with(torch.device(drawing))


def test_a_gpu_without_bfloat16_loads_the_size_that_its_job_asked_for(monkeypatch, tiny):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    spec = tiny("llama").model_copy(update={"dtype": "auto"})
    loaded = resolve_dtype(spec, torch.device("cuda"))
    assert loaded.itemsize == Needs(spec, "scoring", 16).bytes_per_value
