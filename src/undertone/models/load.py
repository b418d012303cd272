"""Load a language model from Python, outside the workflow."""

import logging
import os
from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

import yaml
from pydantic import NonNegativeFloat, PositiveInt, ValidationError

from undertone.errors import InputError
from undertone.models.calls import CallContext
from undertone.models.catalogue import CallSettings, Model, ModelSpec, Provider, without_stale_pin
from undertone.models.hosted.preflight import retirement
from undertone.models.interface import LanguageModel
from undertone.models.usage import Budget
from undertone.resources import PRESETS
from undertone.section import Section

CACHE_DIR = ".cache/undertone"
BUDGET = 10.0
BATCH_SIZE = 16
# A smaller model gives noise when it is asked for a digit, so it is asked yes or no.
FEWEST_PARAMETERS_FOR_A_SCALE = 3e9
# A notebook shows its nulls at once, so calls stop only where most of the money would be wasted.
HOSTED_NULL_SHARE = 0.5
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
            By default the catalogue decides, and else a model under 3 billion parameters is asked
            yes or no.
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
        max_null_share: A call stops with an error once a larger share of its answers is null. By
            default a hosted model stops at a half, and a local one returns all of its nulls.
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
        known = _look_up(model, hosted=provider is not None)
        network = None
    elif hasattr(model, "named_modules") and hasattr(model, "config"):
        useless = {"dtype", "revision", "provider", "base"} | (
            {"cache_dir"} if cache_dir else set()
        )
        _refuse(given.keys() & useless, "a transformers model, which is used as it is, uncached")
        name = model.config.name_or_path or type(model).__name__
        known, network = {"name": name, "id": name}, model
    else:
        raise InputError(
            "A model is a catalogue name, a Hub id, a folder or a transformers model, and not "
            f"{'None' if model is None else f'a {type(model).__name__}'}."
        )
    spec = _as_entry(without_stale_pin(known, entry) | entry)
    spec = spec.model_copy(update={"plain_transformers": options.plain_transformers})
    calls = _call_context(spec, options, max_null_share)

    if spec.host is not None:
        from undertone.models.hosted.model import HostedModel

        _refuse(given.keys() & {"batch_size"}, "a hosted model. Set its provider's concurrency")
        _refuse(given.keys() & {"plain_transformers"}, "a hosted model")
        if notice := retirement(spec, date.today()):
            log.warning(notice)
        return HostedModel(spec, calls)
    # A catalogue entry that does not say has been found able to use a scale.
    by_size = rates_by is None and "rates_by" not in known
    return _load_local(spec, options.batch_size or BATCH_SIZE, calls, network, tokenizer, by_size)


def _load_local(
    spec: Model, batch_size: int, calls: CallContext, network: Any, tokenizer: Any, by_size: bool
) -> LanguageModel:
    # Imported here, so that a hosted model does not wait for torch.
    from undertone.models.local.decoder import Decoder
    from undertone.models.local.loading import borrow_weights, load_weights
    from undertone.models.local.model import LocalModel

    weights = load_weights(spec) if network is None else borrow_weights(spec, network, tokenizer)
    if by_size and weights.network.num_parameters() < FEWEST_PARAMETERS_FOR_A_SCALE:
        spec = spec.model_copy(update={"rates_by": "yes_no"})
    kind = LocalModel if weights.network.config.is_encoder_decoder else Decoder
    return kind(spec, batch_size, calls, weights)


@cache
def shipped(file: str) -> dict[str, Any]:
    """Return what `file` in the folder of the presets holds. It is shared, so do not change it."""
    return dict(yaml.safe_load((PRESETS / file).read_text(encoding="utf-8")))


def _look_up(model: str | os.PathLike[str], hosted: bool) -> dict[str, Any]:
    """Find the fields of the catalogue's entry, or else make the least entry for this id."""
    entries, text = shipped("models.yaml")["models"], os.fspath(model)
    if isinstance(model, str):
        with_this_id = (name for name, fields in entries.items() if fields["id"] == text)
        if name := text if text in entries else next(with_this_id, None):
            return {"name": name, "rates_by": "scale", **entries[name]}
    if hosted:
        return {"name": text, "id": text}
    if (folder := Path(text).expanduser()).is_dir() and text:
        if not any(folder.glob("*config.json")):
            raise InputError(f"{folder} holds no model. Name the folder that has its config.json.")
        return {"name": folder.resolve().name, "id": str(folder)}
    if not isinstance(model, str) or text.count("/") > 1 or text[:1] in "./~" or folder.exists():
        raise InputError(f"There is no folder '{text}'. Name one that `save_pretrained` wrote.")
    if "/" not in text and (close := get_close_matches(text.casefold(), entries, 1, cutoff=0.8)):
        raise InputError(
            f"The catalogue has no model '{text}'. Did you mean '{close[0]}'? For a model on the "
            "Hub, give its owner too, as in 'openai-community/gpt2'."
        )
    return {"name": text, "id": text}


def _as_entry(fields: dict[str, Any]) -> Model:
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
    if spec.task != "language":
        raise InputError(f"'{name}' is an embedding model. Name a language model.")
    return Model(**dict(spec), name=name, host=host)


def _call_context(spec: Model, options: _Options, max_null_share: float | None) -> CallContext:
    if max_null_share is None:
        max_null_share = 1.0 if spec.host is None else HOSTED_NULL_SHARE
    settings = shipped("base.yaml")["calls"] | {"max_null_share": max_null_share}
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
