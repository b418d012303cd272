"""Loads language models and text encoders, for Python and for the workflow's jobs alike."""

import logging
import os
from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import NonNegativeFloat, PositiveInt, ValidationError

from undertone.errors import InputError
from undertone.models.calls import CallContext
from undertone.models.catalogue import (
    CallSettings,
    Model,
    ModelSpec,
    Provider,
    Task,
    without_stale_pin,
)
from undertone.models.hosted.preflight import retirement
from undertone.models.interface import LanguageModel
from undertone.models.lookup import catalogue_entry, shipped
from undertone.models.usage import Budget
from undertone.section import Section

if TYPE_CHECKING:
    from undertone.models.local.classifier import Classifier
    from undertone.models.local.encoders import SentenceEncoder
    from undertone.models.local.loading import Weights

# The workflow's defaults, which `load_model` shows in its signature. A test keeps them equal.
CACHE_DIR = ".cache/undertone"
BUDGET = 10.0
Checked = TypeVar("Checked", bound=Section)
log = logging.getLogger(__name__)


class _Options(Section):
    """The options that are no field of a catalogue entry."""

    batch_size: PositiveInt | None
    plain_transformers: bool
    cache_dir: Path | None
    budget: NonNegativeFloat | None


def load_model(
    model: Any,
    *,
    tokenizer: Any = None,
    rates_by: Literal["scale", "yes_no"] | None = None,
    dtype: Literal["auto", "float32", "bfloat16", "float16", "int8"] | None = None,
    revision: str | None = None,
    provider: str | Mapping[str, Any] | None = None,
    batch_size: int | None = None,
    plain_transformers: bool = False,
    cache_dir: str | os.PathLike[str] | None = CACHE_DIR,
    budget: float | None = BUDGET,
    max_null_share: float | None = None,
    **entry: Any,
) -> LanguageModel:
    """Load a language model, to rate texts with or, if it is local and causal, to probe and steer.

    An entailment (NLI) model is recognised by its config. It labels and rates, and cannot write.

    Every function that takes a model also takes whatever `model` can be, but then loads the weights
    again at each call. So load a model once, and pass the result around.

    A transformers model that you have loaded yourself is used in place and left as it was: its
    train or eval mode and its generation config are set aside during a call and then put back. Its
    replies are never cached, because its weights and hooks can change between two calls.

    Args:
        model: A name in the catalogue (docs/models.md), a Hugging Face Hub id, a folder, or a
            transformers model. An id or a folder may hold a LoRA adapter, which is merged into its
            base. A Hub id that the catalogue has gets that entry. What this function has returned,
            or any object with `spec`, `generate` and `choose`, comes back as it is.
        tokenizer: The tokenizer of a transformers model. By default it is loaded from where the
            model came from.
        rates_by: "scale" has the model name a level, and "yes_no" reads the probability of "yes".
            By default the catalogue decides, and else a local model under 3 billion parameters is
            asked yes or no.
        dtype: The precision (docs/models.md). The default, "auto", is bfloat16 on a GPU or a
            processor that has it, and float32 elsewhere. "int8" is for flan-t5-base and the larger
            Flan-T5 models, on a CPU.
        revision: A branch, tag or commit on the Hub.
        provider: The server of a hosted model that the catalogue lacks: a provider's name, such as
            "vllm", or its fields (docs/hosted.md). `model` is then the server's name for it.
        batch_size: How many texts a local model takes at a time. The default is 16.
        plain_transformers: Whether to turn off Undertone's own packing of prompts, decoding loop
            and CPU kernels. It is slower, and in float32 gives the same answers unless they have a
            fault. On a CPU it also makes "auto" mean float32.
        cache_dir: The folder of the call cache, which by default is the workflow's, so that each
            reuses the other's calls. None turns the cache off.
        budget: The most US dollars that this loaded model may spend, or None for no limit.
        max_null_share: A call stops with an error once a larger share of its answers is null. The
            default is the workflow's, 0.05. With 1, every null comes back with its status.
        **entry: Any other field of a catalogue entry, such as `template_arguments` or `price`.

    Returns:
        The model, to pass to the other functions. Its `spec` is its catalogue entry.

    Raises:
        InputError: If the model cannot be found or loaded, or an option is wrong or does not apply.

    Example:
        >>> model = ut.load_model("HuggingFaceTB/SmolLM2-135M-Instruct")
        >>> model.spec.name, model.spec.rates_by
        ('smollm2-135m', 'yes_no')
        >>> ut.load_model(model) is model
        True
    """
    entry |= _given(rates_by=rates_by, dtype=dtype, revision=revision, provider=provider)
    given = entry | _given(
        tokenizer=tokenizer,
        batch_size=batch_size,
        plain_transformers=plain_transformers or None,
        max_null_share=max_null_share,
        cache_dir=None if cache_dir == CACHE_DIR else str(cache_dir),
        budget=None if budget == BUDGET else str(budget),
    )
    if all(hasattr(model, name) for name in ("spec", "generate", "choose")):
        _refuse(given, "a model that Undertone has already loaded. Give it to the first load_model")
        return model  # type: ignore[no-any-return]

    options = checked_options(
        _Options,
        batch_size=batch_size,
        plain_transformers=plain_transformers,
        cache_dir=cache_dir,
        budget=budget,
    )
    if isinstance(model, str | os.PathLike):
        _refuse(given.keys() & {"tokenizer"}, "a name or folder. Pass the transformers model too")
        name, known = catalogue_entry(model, hosted=provider is not None)
        network = None
    elif hasattr(model, "named_modules") and hasattr(model, "config"):
        useless = {"dtype", "revision", "provider", "base"} | (
            {"cache_dir"} if cache_dir else set()
        )
        _refuse(given.keys() & useless, "a transformers model, which is used as it is, uncached")
        name = model.config.name_or_path or type(model).__name__
        known, network = {"id": name}, model
    else:
        raise InputError(
            "A model is a catalogue name, a Hub id, a folder or a transformers model, and not "
            f"{'None' if model is None else f'a {type(model).__name__}'}."
        )
    fields = {"name": name} | without_stale_pin(known, entry) | entry
    spec = _as_entry(fields, options.plain_transformers)
    weights = None
    if spec.host is not None:
        _refuse(given.keys() & {"batch_size"}, "a hosted model. Set its provider's concurrency")
        _refuse(given.keys() & {"plain_transformers"}, "a hosted model")
        if notice := retirement(spec, date.today()):
            log.warning(notice)
    elif network is not None:
        from undertone.models.local.loading import borrow_weights

        weights = borrow_weights(spec, network, tokenizer)
    return load_entry(spec, options.batch_size, _call_context(options, max_null_share), weights)


def load_entry(
    spec: Model,
    batch_size: int | None = None,
    calls: CallContext | None = None,
    weights: "Weights | None" = None,
) -> LanguageModel:
    """Load the language model of a catalogue entry. `load_model` and every job end here.

    Args:
        spec: The entry.
        batch_size: How many texts a local model takes at a time. The default is the workflow's.
        calls: The call cache and budget. A hosted model needs them.
        weights: A transformers model to use in place of the entry's files.

    Returns:
        A hosted model if the entry has a provider, an `EntailmentModel` if its config says so, a
        `Decoder` if it is causal, and else a `LocalModel`.
    """
    # The back ends are imported here, so that a hosted model does not wait for torch.
    if spec.host is not None:
        from undertone.models.hosted.model import HostedModel

        if calls is None:
            raise ValueError("a hosted model needs a CallContext, or its replies would be lost")
        return HostedModel(spec, calls)
    from undertone.models.local.decoder import Decoder
    from undertone.models.local.entailment import EntailmentModel
    from undertone.models.local.loading import load_weights
    from undertone.models.local.model import LocalModel

    weights = weights or load_weights(spec)
    writer = LocalModel if weights.network.config.is_encoder_decoder else Decoder
    kind = EntailmentModel if weights.entails else writer
    return kind(spec, batch_size or _default_batch_size(), calls, weights)


def load_encoder(
    encoder: Any, argument: str = "encoder", batch_size: int | None = None
) -> "SentenceEncoder":
    """Load a sentence encoder.

    Args:
        encoder: A catalogue name, a Hub id, a folder, or an entry. An encoder that is already
            loaded, which has `spec` and `embed`, comes back as it is.
        argument: What an error calls the argument that named it.
        batch_size: How many texts it takes at a time. The default is the workflow's.
    """
    if hasattr(encoder, "spec") and hasattr(encoder, "embed"):
        return encoder  # type: ignore[no-any-return]
    spec = encoder_entry(encoder, argument)
    from undertone.models.local.encoders import SentenceEncoder  # here, as it is slow to import

    return SentenceEncoder(spec, batch_size or _default_batch_size())


def encoder_entry(encoder: Any, argument: str) -> Model:
    """Look up an encoder by its catalogue name, Hub id, folder or entry, without loading it."""
    spec = encoder
    if encoder and isinstance(encoder, str | os.PathLike):
        name, fields = catalogue_entry(encoder, task="embedding")
        spec = Model(name=name, **fields)
    if not (isinstance(spec, Model) and spec.task == "embedding"):
        raise InputError(
            f"`{argument}` is {encoder!r}, which names no sentence encoder. Name one, such as "
            "'minilm'."
        )
    return spec


def load_classifier(model: Any, batch_size: int | None = None) -> "Classifier":
    """Load a text classifier by its catalogue name, Hub id, folder or entry, if it is not yet."""
    from undertone.models.local.classifier import Classifier  # here, as it is slow to import

    if isinstance(model, Classifier):
        return model
    if isinstance(model, str | os.PathLike):
        name, fields = catalogue_entry(model, task="classification")
        model = _as_entry({"name": name} | fields, task="classification")
    elif not isinstance(model, Model):
        raise InputError(
            "A classifier is a catalogue name, a Hub id or a folder. If you have loaded yours, "
            "pass its output as the predictions."
        )
    return Classifier(model, batch_size or _default_batch_size())


def _default_batch_size() -> int:
    return int(shipped("base.yaml")["batch_size"]["scoring"])


def _as_entry(
    fields: dict[str, Any], plain_transformers: bool = False, task: Task = "language"
) -> Model:
    providers, provider = shipped("models.yaml")["providers"], fields.get("provider")
    host: Provider | None
    if isinstance(provider, Mapping):
        host, fields = checked_options(Provider, **provider), fields | {"provider": "custom"}
    elif provider is None or (isinstance(provider, str) and provider in providers):
        host = Provider(**providers[provider]) if provider else None
    else:
        raise InputError(
            f"provider: {provider!r} is not among the catalogue's ({', '.join(providers)}). "
            'Pick one of them, or give its fields, as in {"base_url": "http://127.0.0.1:8000/v1"}.'
        )
    name = fields.pop("name")
    spec = checked_options(ModelSpec, **fields)
    if spec.task != task:
        raise InputError(f"'{name}' is a model for {spec.task}. Name one for {task}.")
    return Model(**dict(spec), name=name, host=host, plain_transformers=plain_transformers)


def _call_context(options: _Options, max_null_share: float | None) -> CallContext:
    settings = shipped("base.yaml")["calls"] | _given(max_null_share=max_null_share)
    # Absolute, so that the cache stays where it is when a notebook changes its directory.
    folder = options.cache_dir and options.cache_dir.expanduser().absolute()
    return CallContext(folder, Budget(options.budget), checked_options(CallSettings, **settings))


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(options: Any, target: str) -> None:
    if options:
        raise InputError(f"{', '.join(sorted(options))} cannot be set for {target}.")


def checked_options(section: type[Checked], /, **fields: Any) -> Checked:
    """Return `fields` as a valid `section`. An error repeats no value, which may be an API key."""
    try:
        return section(**fields)
    except ValidationError as error:
        problem = error.errors()[0]
    name = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        names = [*section.model_fields, *(load_model.__kwdefaults__ or {})]
        close = get_close_matches(name, names, n=1)
        raise InputError(
            f"There is no option '{name}'." + (f" Did you mean {close[0]}?" if close else "")
        )
    message = problem["msg"].removeprefix("Value error, ")
    raise InputError(f"{name}: {message}." if name else f"{message}.")
