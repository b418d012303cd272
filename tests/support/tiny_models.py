"""Randomly initialised models of real architectures, each with its family's trap."""

import zlib
from itertools import pairwise

import numpy as np
import pytest
import torch
import transformers as tf
from tokenizers import (
    Tokenizer,
    decoders,
    models,
    normalizers,
    pre_tokenizers,
    processors,
    trainers,
)

from support import ROOT
from undertone.models.catalogue import Model

SPECIAL = ["<pad>", "<s>", "</s>"]
TURNS = "{% for m in messages %}[{{ m.role }}]{{ m.content }}</s>{% endfor %}[reply]"
NO_SYSTEM = (
    "{% if messages[0].role == 'system' %}{{ raise_exception('no system role') }}{% endif %}"
)
TEMPLATES = {"llama": "<s>" + TURNS, "gemma2": NO_SYSTEM + "<s>" + TURNS, "qwen2": TURNS}
TEMPLATES |= {"mistral": "<s>" + TURNS, "phi3": TURNS}
VOCABULARY = {t: n for n, t in enumerate([*SPECIAL, *sorted(pre_tokenizers.ByteLevel.alphabet())])}
TOKENS = {"vocab_size": len(VOCABULARY), "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 256,
    "initializer_range": 0.3,  # large enough for the text to depend on the prompt
    "tie_word_embeddings": False,
    **TOKENS,
}
CONFIGS = {
    "llama": lambda: tf.LlamaConfig(**SHAPE),
    "gemma2": lambda: tf.Gemma2Config(**SHAPE, head_dim=8, sliding_window=16),
    "qwen2": lambda: tf.Qwen2Config(**SHAPE),
    # Absolute positions, where wrong position ids show; rotary ones forgive a shift.
    "gpt2": lambda: tf.GPT2Config(n_embd=32, n_layer=3, n_head=4, initializer_range=0.3, **TOKENS),
    # Its blocks return tuples.
    "bloom": lambda: tf.BloomConfig(
        hidden_size=32, n_layer=3, n_head=4, initializer_range=0.3, **TOKENS
    ),
    "roberta": lambda: tf.RobertaConfig(**SHAPE | {"initializer_range": 0.05}),
    "t5": lambda: tf.T5Config(
        d_model=32, d_kv=8, d_ff=48, num_layers=2, num_heads=4, decoder_start_token_id=0, **TOKENS
    ),
    "flan-t5": lambda: tf.T5Config(
        d_model=64,
        d_kv=8,
        d_ff=96,
        num_layers=2,
        num_heads=4,
        feed_forward_proj="gated-gelu",
        decoder_start_token_id=0,
        **TOKENS,
    ),
}
EXTRAS = {
    "gemma3_text": {"head_dim": 8},
    "gptj": {"rotary_dim": 4},
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 16},
    "qwen3_moe": {"num_experts": 3, "num_experts_per_tok": 2, "moe_intermediate_size": 8},
}
ENCODERS = {name: {"initializer_range": 0.05} for name in ("roberta", "deberta", "bert", "mpnet")}
RANDOM = {"min_option_mass": 0}  # random weights give no option much of the probability
AUTO_CLASSES = {"t5": tf.AutoModelForSeq2SeqLM, "roberta": tf.AutoModel}
AUTO_CLASSES["flan-t5"] = AUTO_CLASSES["t5"]


def quick_and_rest(families, quick):
    """Parameters for a test: the quick tests run a few families, and `--e2e` runs them all."""
    return [pytest.param(f, marks=[] if f in quick else [pytest.mark.e2e]) for f in families]


def build(architecture, folder):
    if not folder.exists():
        torch.manual_seed(0)
        auto = AUTO_CLASSES.get(architecture, tf.AutoModelForCausalLM)
        network = auto.from_config(config(architecture))
        if architecture == "qwen2":
            network.generation_config.update(
                do_sample=True, temperature=3.0, repetition_penalty=5.0
            )
        network.save_pretrained(folder)
        _tokenizer(architecture, _bytes()).save_pretrained(folder)
    return Model(name=architecture, id=str(folder), dtype="float32", **RANDOM)


def build_from_numpy(architecture, folder):
    """One whose weights stay the same when torch or transformers changes its initialisers."""
    if not folder.exists():
        auto = AUTO_CLASSES.get(architecture, tf.AutoModelForCausalLM)
        network = auto.from_config(config(architecture))
        for name, weight in network.named_parameters():
            # numpy promises this stream for ever, unlike a Generator's.
            values = np.random.RandomState(zlib.crc32(name.encode())).normal(0, 0.3, weight.shape)
            is_gain = weight.ndim == 1 and name.endswith("weight")
            weight.data.copy_(torch.tensor(values + is_gain))
        # Several stop tokens, so that some replies end before their cap.
        network.generation_config.eos_token_id = list(range(2, len(VOCABULARY), 12))
        network.save_pretrained(folder)
        _tokenizer(architecture, _bytes()).save_pretrained(folder)
    return Model(name=architecture, id=str(folder), dtype="float32", **RANDOM)


def build_reader(architecture, folder):
    """One with room for the studies' real prompts, and a vocabulary that keeps them short."""
    if not folder.exists():
        backend = _bytes()
        prompts = sorted(map(str, (ROOT / "src").rglob("*.yaml")))
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(
            vocab_size=1500, special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False
        )
        backend.train(prompts, trainer)
        shape = SHAPE | {"vocab_size": backend.get_vocab_size(), "max_position_embeddings": 4096}
        shape |= {"head_dim": 8, "relative_attention": True} | ENCODERS.get(architecture, {})
        auto = tf.AutoModel if architecture in ENCODERS else tf.AutoModelForCausalLM
        torch.manual_seed(0)
        auto.from_config(tf.AutoConfig.for_model(architecture, **shape)).save_pretrained(folder)
        _tokenizer(architecture, backend).save_pretrained(folder)
    return folder


def build_entailment(family, labels, folder):
    """A classifier of pairs of up to 128 tokens. Its `deberta-v2` has DeBERTa-v3's layers."""
    if not folder.exists():
        shape = SHAPE | {"max_position_embeddings": 128, "id2label": dict(enumerate(labels))}
        shape |= {"label2id": {label: n for n, label in enumerate(labels)}}
        shape |= {"initializer_range": 0.2, "init_std": 0.2, "pooler_hidden_size": 32}
        shape |= {"relative_attention": True, "share_att_key": True, "position_buckets": 16}
        shape |= {"pos_att_type": ["p2c", "c2p"], "norm_rel_ebd": "layer_norm"}
        shape |= {"decoder_layers": 1, "decoder_ffn_dim": 32, "encoder_ffn_dim": 32}
        torch.manual_seed(0)
        settings = tf.AutoConfig.for_model(family, **shape)
        tf.AutoModelForSequenceClassification.from_config(settings).save_pretrained(folder)
        backend = _bytes()
        backend.post_processor = processors.TemplateProcessing(
            "<s> $A </s>", "<s> $A </s> $B </s>", special_tokens=[("<s>", 1), ("</s>", 2)]
        )
        _tokenizer(family, backend).save_pretrained(folder)
    return folder


def config(architecture):
    """Any other family takes the common shape."""
    if architecture in CONFIGS:
        return CONFIGS[architecture]()
    return tf.AutoConfig.for_model(architecture, **SHAPE | EXTRAS.get(architecture, {}))


def _bytes():
    backend = Tokenizer(models.BPE(VOCABULARY, []))
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    backend.decoder = decoders.ByteLevel()
    backend.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return backend


def _tokenizer(architecture, backend):
    return tf.PreTrainedTokenizerFast(
        tokenizer_object=backend,
        pad_token=None if architecture == "llama" else "<pad>",
        bos_token="<s>",
        eos_token="</s>",
        chat_template=TEMPLATES.get(architecture),
    )


def build_wired(folder, chains, template, *, logits=(), eos="<end>", added=()):
    """A Llama whose next word depends on its last word alone. Its config stops at <end>.

    In each of `chains` a word is all but sure to follow the one before it. `logits` has weaker
    links, by pair of words. The tokenizer ends at `eos`, and has `added` as added tokens.
    """
    links = {pair: 25 for chain in chains for pair in pairwise(chain.split())} | dict(logits)
    words = dict.fromkeys(["<unk>", "<end>", *(word for pair in links for word in pair)])
    ids = {word: n for n, word in enumerate(words)}
    backend = Tokenizer(models.WordLevel(ids, "<unk>"))
    backend.normalizer = normalizers.Lowercase()
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    backend.add_tokens(list(added))
    tokenizer = tf.PreTrainedTokenizerFast(
        tokenizer_object=backend, eos_token=eos, chat_template=template
    )
    tokenizer.save_pretrained(folder)
    shape = {"hidden_size": 64, "intermediate_size": 8, "num_hidden_layers": 1}
    shape |= {"num_attention_heads": 2, "max_position_embeddings": 4096}
    network = tf.LlamaForCausalLM(tf.LlamaConfig(vocab_size=len(ids), eos_token_id=1, **shape))
    with torch.no_grad():
        for name, weight in network.named_parameters():
            weight.fill_(float("norm" in name))
        network.model.embed_tokens.weight.copy_(torch.eye(len(ids), 64))
        for (last, following), logit in links.items():
            network.lm_head.weight[ids[following], ids[last]] = logit / 8
    network.save_pretrained(folder)
    return folder
