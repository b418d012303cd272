"""The architectures of the full presets, with random weights, so that nothing is downloaded.

Time and memory do not depend on the weights' values, except that such a model rarely ends a reply.
"""

import json
import sys
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import torch
import transformers as tf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from undertone.models.local.device import best_device
from undertone.workflow.settings import load_settings

OPEN = load_settings(Path("presets"), {"preset": "open"})
TEMPLATE = "{% for m in messages %}{{ m.role }}:{{ m.content }}</s>{% endfor %}assistant:"
ROLES_AND_ANSWERS = ["system", "user", "assistant", "yes", "Yes", "no", "No"]
WORDS = [f" {first}{second}" for first, second in product(ascii_lowercase, repeat=2)]
TOKENS = {"pad_token_id": 0, "eos_token_id": 1, "bos_token_id": None}
DIMENSIONS = "num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads"


def _shape(family: str, *sizes: int, words: int, **more: Any) -> dict[str, Any]:
    dimensions = dict(zip(DIMENSIONS, sizes, strict=True))
    return {"model_type": family, **dimensions, "vocab_size": words, **more}


def _decoder(family: str, *sizes: int, kv_heads: int, **more: Any) -> dict[str, Any]:
    more |= {"num_key_value_heads": kv_heads, "max_position_embeddings": 8192}
    return _shape(family, *sizes, **more)


DECODERS = {
    "mistral-7b": _decoder(
        "mistral", 32, 4096, 14336, 32, kv_heads=8, words=32768, sliding_window=None
    ),
    "qwen2.5-7b": _decoder("qwen2", 28, 3584, 18944, 28, kv_heads=4, words=152064),
    "llama-3.1-8b": _decoder("llama", 32, 4096, 14336, 32, kv_heads=8, words=128256),
    "gemma-2-9b": _decoder("gemma2", 42, 3584, 14336, 16, kv_heads=8, words=256000, head_dim=256),
    "phi-4": _decoder("phi3", 40, 5120, 17920, 40, kv_heads=10, words=100352),
}
BASE = 12, 768, 3072, 12
ENCODERS = {
    "mpnet": _shape("mpnet", *BASE, words=30527, max_position_embeddings=514),
    "roberta-base": _shape("roberta", *BASE, words=50265, max_position_embeddings=514),
    "deberta-base": _shape(
        "deberta",
        *BASE,
        words=50265,
        relative_attention=True,
        pos_att_type=["c2p", "p2c"],
        position_biased_input=False,
    ),
}
FLAN_T5_LARGE = {
    "model_type": "t5",
    "num_layers": 24,
    "d_model": 1024,
    "d_ff": 2816,
    "num_heads": 16,
    "vocab_size": 32128,
    "feed_forward_proj": "gated-gelu",
    "decoder_start_token_id": 0,
}
SHAPES = DECODERS | ENCODERS | {"flan-t5-large": FLAN_T5_LARGE}


def require_gpu() -> str:
    """Return the GPU's name, or exit if there is none."""
    if not torch.cuda.is_available():
        sys.exit("This benchmark needs a CUDA GPU, and torch finds none.")
    return torch.cuda.get_device_name()


def random_network(name: str) -> Any:
    """Build a model in bfloat16, directly on the GPU, with the attention that the library picks."""
    config = tf.AutoConfig.for_model(**SHAPES[name], **TOKENS)
    kind: Any = tf.AutoModelForCausalLM if name in DECODERS else tf.AutoModel
    if config.is_encoder_decoder:
        kind = tf.AutoModelForSeq2SeqLM
    attention = "eager" if config.model_type == "gemma2" else None
    torch.manual_seed(0)
    with best_device():
        return kind.from_config(config, dtype=torch.bfloat16, attn_implementation=attention).eval()


def word_tokenizer(name: str, texts: Iterable[str] = ()) -> Any:
    """A token for each word of `texts` and `WORDS`, and made-up ones to fill the vocabulary.

    It is a byte-level BPE, because transformers reads the files of any Qwen2 as one.
    """
    backend, size = Tokenizer(models.BPE()), SHAPES[name]["vocab_size"]
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=size,
        special_tokens=["<pad>", "</s>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    backend.train_from_iterator([*ROLES_AND_ANSWERS, *WORDS, *texts], trainer)
    learnt = json.loads(backend.to_str())["model"]
    vocabulary = learnt["vocab"] | {f"Ġw{n}": n for n in range(len(learnt["vocab"]), size)}
    backend.model = models.BPE(vocabulary, list(map(tuple, learnt["merges"])))
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        pad_token="<pad>",
        eos_token="</s>",
        chat_template=TEMPLATE if name in DECODERS else None,
    )


def save_random(name: str, folder: Path, texts: Iterable[str] = ()) -> str:
    """Write a model and a tokenizer for `texts` under `folder`, and return where they are."""
    random_network(name).save_pretrained(folder / name)
    word_tokenizer(name, texts).save_pretrained(folder / name)
    return str(folder / name)
