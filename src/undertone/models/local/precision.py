"""The precision in which a local model computes.

On a GPU it is that of the whole model. On a CPU only the matrix products of the blocks are made in
bfloat16 or int8, as they are nearly all of the work. The residual stream, the norms, attention and
the logits stay in float32. So does T5's decoder, which reads only a token or two for an option.
"""

import logging
from functools import partial
from typing import Any

import torch
from torch import nn

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.config import chosen_for_cpus, int8_obstacle, is_deberta_v3

# The families whose blocks only ever call their linear layers. A test holds each to float32.
FAMILIES = ("llama", "mistral", "qwen2", "qwen3", "gemma2", "gemma3_text", "olmo2", "phi3", "t5")
log = logging.getLogger(__name__)


def cpu_has_bfloat16() -> bool:
    """Return whether this processor has instructions for matrix products in bfloat16."""
    features = torch.cpu.get_capabilities()
    return bool(features.get("avx512_bf16") or features.get("amx_bf16"))


def resolve_dtype(spec: Model, device: torch.device) -> torch.dtype:
    """Decide the dtype of a whole model: auto is bfloat16 on CUDA, and else float32.

    A card that only emulates bfloat16 gets it too, as its job was sized for two bytes a weight.
    """
    name: str = spec.dtype
    if name == "auto":
        name = "bfloat16" if device.type == "cuda" else "float32"
    dtype: torch.dtype = getattr(torch, name)
    return dtype


def trains_in_bfloat16(spec: Model) -> bool:
    """Decide whether an encoder that is trained on a CPU multiplies its matrices in bfloat16."""
    asked = chosen_for_cpus() if spec.dtype == "auto" else spec.dtype
    return cpu_has_bfloat16() and asked != "float32" and not spec.plain_transformers


def reduced_products(
    spec: Model, config: Any, device: torch.device, is_adapter: bool = False
) -> str | None:
    """Decide whether a language model multiplies matrices in "bfloat16" or "int8" on a CPU.

    It is None if the whole model has one dtype. For a LoRA adapter, auto is float32 on a CPU.
    """
    if obstacle := int8_obstacle(spec, config.to_dict()):
        raise InputError(obstacle)
    if spec.dtype == "int8" and device.type != "cpu":
        raise InputError(
            f"'{spec.name}' would run on a GPU, and int8 is only for a CPU. Set its dtype to auto, "
            "or keep to the CPU with gpu_memory=null (in Python, an empty CUDA_VISIBLE_DEVICES)."
        )
    is_known = config.model_type in FAMILIES or is_deberta_v3(config.to_dict())
    if device.type != "cpu" or spec.plain_transformers or not is_known:
        return None
    name: str = spec.dtype
    if name == "auto" and not is_adapter:
        name = chosen_for_cpus() or ("bfloat16" if cpu_has_bfloat16() else "float32")
    if name not in {"bfloat16", "int8"}:
        return None
    if is_adapter:
        log.warning("In %s, rounding can undo much of the adapter '%s'.", name, spec.name)
    return name


def reduce_products(network: Any, precision: str) -> None:
    """Make a model's blocks multiply in a lower precision, and keep all else in float32."""
    is_t5 = network.config.is_encoder_decoder
    if precision == "int8":
        from undertone.models.local.int8 import Int8Encoder  # ONNX Runtime serves nothing else

        network.encoder = Int8Encoder(network.float().encoder)
    else:
        blocks = network.encoder.block if is_t5 else network.base_model.layers
        linears = {layer for layer in blocks.modules() if type(layer) is nn.Linear}
        for layer in network.modules():
            for weight in layer.parameters(recurse=False):
                weight.data = weight.data.bfloat16() if layer in linears else weight.data.float()
        product = _bfloat16_product if cpu_has_bfloat16() else _widened_product
        for layer in linears:
            layer.forward = partial(product, layer)  # type: ignore[method-assign]
    network.reduced_products = precision
    log.info("The %s in %s.", "encoder multiplies" if is_t5 else "blocks multiply", precision)


def precision_of(network: Any) -> str:
    """Name the dtype that a table records for a model: that of its matrix products."""
    return str(getattr(network, "reduced_products", network.dtype)).removeprefix("torch.")


def _bfloat16_product(layer: nn.Linear, input: torch.Tensor) -> torch.Tensor:
    return nn.functional.linear(input.bfloat16(), layer.weight, layer.bias).float()


def _widened_product(layer: nn.Linear, input: torch.Tensor) -> torch.Tensor:
    """Round as bfloat16 instructions do. Without them, torch's own product is 8 times as slow."""
    bias = None if layer.bias is None else layer.bias.float()
    exact = nn.functional.linear(input.bfloat16().float(), layer.weight.float(), bias)
    return exact.bfloat16().float()
