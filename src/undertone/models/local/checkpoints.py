"""Check that a checkpoint is what we take it for, and explain why one did not load."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers as tf
from safetensors import SafetensorError
from transformers.utils.hub import cached_file

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.config import entailment_label

# With these, `from_pretrained` also returns what `check_loaded` takes.
WITH_LOADING_INFO: dict[str, Any] = {"output_loading_info": True, "ignore_mismatched_sizes": True}
LOAD_IT_YOURSELF = "In Python, you can load a model with transformers and give that to load_model."
log = logging.getLogger(__name__)


@contextmanager
def loading(spec: Model) -> Iterator[None]:
    """Silence transformers while a model loads, and turn a failure into an `InputError`."""
    logger = logging.getLogger("transformers.modeling_utils")
    logger.addFilter(_is_news)
    hook = tf.logging.set_tqdm_hook(lambda bar, args, kw: bar(*args, **kw | {"disable": True}))
    try:
        yield
    except SafetensorError as error:
        remedy = f"Run `hf cache rm model/{spec.id}`, and the next run fetches them again."
        if Path(spec.id).is_dir():
            remedy = f"Copy them into {spec.id} again."
        raise InputError(f"The weights of '{spec.name}' are damaged ({error}). {remedy}") from error
    except ImportError as error:  # as for quantised weights
        raise InputError(f"'{spec.name}' needs a package that is missing.\n{error}") from error
    except (OSError, ValueError) as error:
        raise InputError(
            f"The model '{spec.name}' could not be loaded from '{spec.id}'. Check "
            f"models.{spec.name}.id and the connection; a gated model also needs HF_TOKEN.\n{error}"
        ) from error
    finally:
        tf.logging.set_tqdm_hook(hook)
        logger.removeFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    """Drop two of transformers' warnings.

    The first says that it rightly keeps an output layer apart from the embeddings, as for Flan-T5.
    The second is a table of what `check_loaded` judges, unless an error is about to point to it.
    """
    text = record.getMessage()
    is_report = "LOAD REPORT" in text and "CONVERSION" not in text
    return not (is_report or "present in the checkpoints with different values" in text)


def load_config(spec: Model) -> Any:
    """Read a whole model's config, and refuse an architecture that transformers does not have."""
    written, _ = tf.PreTrainedConfig.get_config_dict(spec.id, revision=spec.revision)
    if (kind := written.get("model_type")) and kind not in tf.CONFIG_MAPPING:
        remedy = "Upgrade transformers, or name another model."
        if "auto_map" in written:
            remedy = f"It brings code of its own, which Undertone does not run. {LOAD_IT_YOURSELF}"
        raise InputError(
            f"'{spec.name}' is not supported: transformers {tf.__version__} does not have its "
            f"architecture, {kind}. {remedy}"
        )
    return tf.AutoConfig.from_pretrained(spec.id, revision=spec.revision, trust_remote_code=False)


def load_tokenizer(spec: Model, config: Any) -> Any:
    """Load the tokenizer that lies with a model."""
    tokenizer = tf.AutoTokenizer.from_pretrained(
        spec.id, revision=spec.revision, config=config, trust_remote_code=False
    )
    # Without its files, transformers makes one that knows nothing but the special tokens.
    if not str(tokenizer.decode(tokenizer.encode("a"), skip_special_tokens=True)).strip():
        raise ValueError(f"{spec.id} has no tokenizer. Save it there with its `save_pretrained`.")
    return tokenizer


def has_file(spec: Model, name: str) -> bool:
    """Return whether a model has a file, which is fetched if it is on the Hub."""
    try:
        return cached_file(spec.id, name, revision=spec.revision) is not None
    except OSError:  # if the model cannot be reached at all, loading its config says so
        return False


def language_model_class(spec: Model, config: Any) -> Any:
    """Pick the causal, encoder-decoder or entailment class of a model, and refuse any other."""
    kind = type(config)
    if entailment_label(config.to_dict()) is not None:
        return tf.AutoModelForSequenceClassification
    if any(name.endswith("ForSequenceClassification") for name in config.architectures or ()):
        raise InputError(
            f"'{spec.name}' is a classifier, and none of its labels "
            f"({', '.join(map(str, config.id2label.values()))}) is 'entailment'. If it was trained "
            "for entailment, name its labels under id2label in its config.json."
        )
    if config.is_encoder_decoder:
        if kind in tf.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING:
            return tf.AutoModelForSeq2SeqLM
    # BERT has a causal class too, in which it would go on reading in both directions.
    elif kind in tf.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False):
        raise InputError(
            f"'{spec.name}' is an encoder ({config.model_type}), which cannot write or choose an "
            "answer. Name a language model, or give this entry `task: embedding`."
        )
    elif kind in tf.MODEL_FOR_CAUSAL_LM_MAPPING:
        return tf.AutoModelForCausalLM
    is_wrapper = kind in tf.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING
    raise InputError(
        f"'{spec.name}' is not supported: its architecture, {config.model_type}, is "
        f"{'a multimodal wrapper' if is_wrapper else 'not a language model'}. Name a text-only "
        "model, or serve this one and add it as a hosted model (docs/hosted.md)."
    )


def check_loaded(spec: Model, info: Mapping[str, Any]) -> None:
    """Refuse a model of which transformers has filled some weights with random numbers."""
    names = [*info["missing_keys"], *(name for name, *_ in info["mismatched_keys"])]
    unused = sorted(info["unexpected_keys"])
    # An encoder's pooler is never used, and RoBERTa's checkpoint has none.
    if lacking := sorted(name for name in names if not name.startswith("pooler.")):
        instead = f" It has {len(unused)} of other names, such as {unused[0]}." if unused else ""
        raise InputError(
            f"{len(lacking)} weights of '{spec.name}', such as {lacking[0]}, are not in "
            f"'{spec.id}' or have another shape there, and would be random.{instead} Save the "
            "model itself with `save_pretrained`, outside any wrapper and with its own config."
        )
    if unused and spec.task == "language":  # an encoder's checkpoint usually has a head to spare
        log.warning(
            "'%s' does not use %d of its weights: %s, ...", spec.name, len(unused), unused[0]
        )
