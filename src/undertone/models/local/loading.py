"""Load a local model's weights, and say which weights they are."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import try_to_load_from_cache
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import GenerationConfig, PreTrainedTokenizerBase

from undertone.errors import InputError
from undertone.models import VERSION
from undertone.models.cache import Json, digest
from undertone.models.catalogue import Model
from undertone.models.config import ADAPTER_CONFIG, adapter_base, entailment_label, is_deberta_v3
from undertone.models.local.adapters import find_base, merge_adapter, without_wrapper
from undertone.models.local.checkpoints import (
    WITH_LOADING_INFO,
    check_loaded,
    has_file,
    language_model_class,
    load_config,
    load_tokenizer,
    loading,
)
from undertone.models.local.device import CPU, best_device
from undertone.models.local.kernels import use_fast_kernels
from undertone.models.local.precision import (
    precision_of,
    reduce_products,
    reduced_products,
    resolve_dtype,
)

SPECIAL_TOKENS = ("bos_token_id", "eos_token_id", "decoder_start_token_id")
# Not cuDNN's, which builds a plan for each new shape, as nearly every step of decoding has one.
ATTENTION_KERNELS = [
    SDPBackend.FLASH_ATTENTION,
    SDPBackend.EFFICIENT_ATTENTION,
    SDPBackend.MATH,
    SDPBackend.OVERRIDEABLE,
]
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Weights:
    """A transformers model, causal, encoder-decoder or for entailment, with its tokenizer.

    One that is `borrowed` was loaded by the user. It must be left as it was, and may have changed
    since the last call.
    """

    network: Any
    tokenizer: PreTrainedTokenizerBase
    borrowed: bool = False

    @property
    def entails(self) -> bool:
        """Whether it is an entailment model, which has no language-modelling head."""
        return _entails(self.network)

    @contextmanager
    def inference(self) -> Iterator[None]:
        """Run the network in eval mode, without gradients, and with greedy decoding."""
        if not self.borrowed:
            with torch.inference_mode(), sdpa_kernel(ATTENTION_KERNELS):
                yield
            return
        modes = [(module, module.training) for module in self.network.modules()]
        config = None if self.entails else self.network.generation_config
        try:
            self.network.eval()
            if config:
                self.network.generation_config = _greedy(config, self.tokenizer)
            # A buffer that was renewed in inference mode would break the user's next training step.
            with torch.no_grad(), sdpa_kernel(ATTENTION_KERNELS):
                yield
        finally:
            if config:
                self.network.generation_config = config
            for module, training in modes:
                module.training = training

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Run the network as `inference` does, but with gradients for all except its weights."""
        trainable = [weight for weight in self.network.parameters() if weight.requires_grad]
        try:
            self.network.requires_grad_(False)
            with self.inference(), torch.inference_mode(False), torch.enable_grad():
                yield
        finally:
            for weight in trainable:
                weight.requires_grad_(True)


def load_weights(spec: Model) -> Weights:
    """Load a language model onto the best device, set to decode greedily."""
    device = best_device()
    with loading(spec):
        base = find_base(spec)
        whole = base or spec
        config = load_config(whole)
        auto_class = language_model_class(whole, config)
        has_tokenizer = not base or has_file(spec, "tokenizer_config.json")
        tokenizer = load_tokenizer(spec if has_tokenizer else whole, config)
        products = reduced_products(spec, config, device, is_adapter=bool(base))
        network, info = auto_class.from_pretrained(
            whole.id,
            revision=whole.revision,
            # A float32 copy of a checkpoint that is about to be reduced would double the memory.
            dtype="auto" if products else resolve_dtype(spec, device),
            # Loading straight onto a Mac's GPU can crash in transformers' threads.
            device_map="auto" if device.type == "cuda" else {"": CPU},
            # Under SDPA a padded Gemma-2 batch gives NaN.
            attn_implementation="eager" if config.model_type == "gemma2" else None,
            trust_remote_code=False,
            **WITH_LOADING_INFO,
        )
        check_loaded(whole, info)
        if base:
            network = merge_adapter(spec, network)
        if device.type != "cuda":
            network.to(device)
    if not _entails(network):
        network.generation_config = _greedy(network.generation_config, tokenizer)
    is_fast = device.type == "cpu" and not spec.plain_transformers
    if is_fast and is_deberta_v3(config.to_dict()) and spec.dtype != "float16":
        from undertone.models.local.deberta import use_fast_deberta  # slow to import

        use_fast_deberta(network, products or "float32")
    elif products:
        reduce_products(network, products)
    placed = set(getattr(network, "hf_device_map", {}).values())
    if is_fast:
        use_fast_kernels(network)
    elif device.type != "cpu" and {"cpu", "disk"} & placed:
        log.warning(
            "'%s' does not fit its GPUs, so part of it runs on the CPU, slowly. Set gpu_memory "
            "to the GB of one GPU.",
            spec.name,
        )
    return Weights(network.eval(), tokenizer)


def borrow_weights(spec: Model, network: Any, tokenizer: Any = None) -> Weights:
    """Check a transformers model that the user has loaded, and change nothing in it.

    By default its tokenizer is loaded from where the model came from.
    """
    network = without_wrapper(network, spec.name)
    if not (_entails(network) or (hasattr(network, "can_generate") and network.can_generate())):
        raise InputError(
            f"A {type(network).__name__} has no language-modelling head. Load the model with "
            "AutoModelForCausalLM or AutoModelForSeq2SeqLM, or an entailment model with "
            "AutoModelForSequenceClassification."
        )
    remedy = f"Give the tokenizer of '{spec.name}', as in load_model(model, tokenizer=tokenizer)."
    if tokenizer is None and network.config.name_or_path:
        try:
            tokenizer = load_tokenizer(spec, network.config)
        except (OSError, ValueError) as error:
            raise InputError(f"{remedy}\n{error}") from error
    if not isinstance(tokenizer, PreTrainedTokenizerBase):
        raise InputError(remedy)
    return Weights(network, tokenizer, borrowed=True)


def _entails(network: Any) -> bool:
    is_classifier = type(network).__name__.endswith("ForSequenceClassification")
    return is_classifier and entailment_label(network.config.to_dict()) is not None


def _greedy(config: GenerationConfig, tokenizer: PreTrainedTokenizerBase) -> GenerationConfig:
    """Keep the special tokens alone: a checkpoint can bring sampling or a repetition penalty."""
    return GenerationConfig(
        do_sample=False,
        pad_token_id=tokenizer.pad_token_id or 0,  # padding is masked, so any token serves
        **{name: getattr(config, name) for name in SPECIAL_TOKENS},
    )


def describe(spec: Model, network: Any, batch_size: int, borrowed: bool = False) -> dict[str, Any]:
    """Collect the facts about a loaded model that a result can depend on.

    A result in bfloat16 depends on the batch size. A borrowed model's revision is not known.
    """
    base = None if borrowed else adapter_base(spec)
    return {
        "id": spec.id,
        "revision": None if borrowed else _loaded_commit(spec),
        **({"base": base.id, "base_revision": _loaded_commit(base)} if base else {}),
        **({"plain_transformers": True} if spec.plain_transformers else {}),
        "dtype": precision_of(network),
        "device": network.device.type,
        "batch_size": batch_size,
    }


def identity(spec: Model, network: Any) -> Json:
    """Say which weights answer, for the call cache.

    A folder's files can change under their names, so their sizes and times count too.
    """
    files = [(path, path.stat()) for path in Path(spec.id).glob("*") if path.is_file()]
    stamps = sorted((path.name, stat.st_size, stat.st_mtime_ns) for path, stat in files)
    loaded, base = describe(spec, network, 0), adapter_base(spec)
    # Whoever turns to plain transformers doubts the stored replies, and must not get them again.
    kept = loaded.keys() & {"id", "revision", "dtype", "plain_transformers"}
    return {name: loaded[name] for name in sorted(kept)} | {
        **({"base": identity(base, network)} if base else {}),
        "files": digest(stamps) if stamps else None,
        "back_end": VERSION,
    }


def _loaded_commit(spec: Model) -> str | None:
    """Read the commit from the snapshot's path in the Hub's cache. A model in a folder has none."""
    if Path(spec.id).is_dir():
        return None
    for name in ("config.json", ADAPTER_CONFIG):
        if isinstance(path := try_to_load_from_cache(spec.id, name, revision=spec.revision), str):
            return Path(path).parent.name
    return None
