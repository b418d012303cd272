"""The catalogue of models and providers, and the settings of their calls."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import SplitResult, urlsplit

from pydantic import (
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from undertone.section import Name, OrNone, Section

Task = Literal["language", "embedding", "classification"]
RatesBy = Literal["scale", "yes_no"]
Feature = Literal["temperature", "max_completion_tokens", "json_schema", "json_object", "logprobs"]
# The fields of an entry that an answer can depend on. A change of any other reruns nothing.
SHARED_BEHAVIOUR = {"name", "id", "revision", "dtype", "rates_by"}
LOCAL_FIELDS = (
    "base",
    "chat",
    "template_arguments",
    "thinking_tokens",
    "min_option_mass",
    "prefix",
)
LOCAL_BEHAVIOUR = SHARED_BEHAVIOUR | {"layers", *LOCAL_FIELDS, "plain_transformers"}
HOSTED_BEHAVIOUR = SHARED_BEHAVIOUR | {"parameters", "answer_tokens", "context_tokens"}
SET_BY_UNDERTONE = {"model", "messages", "system", "stream", "n"}
SET_BY_UNDERTONE |= {"max_tokens", "max_completion_tokens"}
# A smaller model gives noise when it is asked for a digit, so it is asked yes or no.
FEWEST_PARAMETERS_FOR_A_SCALE = 3e9


def rates_by_size(parameters: float) -> RatesBy:
    """Decide how a local model rates, if its entry does not say."""
    return "yes_no" if parameters < FEWEST_PARAMETERS_FOR_A_SCALE else "scale"


def _has_usable_port(address: SplitResult) -> bool:
    """An unset variable, as in `http://$HOST:$PORT/v1`, leaves an empty port, which means 80."""
    try:
        return address.port != 0 and not address.netloc.endswith(":")
    except ValueError:
        return False


def without_stale_pin(entry: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Drop what an entry says of its weights, if the fields laid over it name another id."""
    same_weights = given.get("id", entry.get("id")) == entry.get("id")
    return {k: v for k, v in entry.items() if same_weights or k not in {"revision", "entailment"}}


class Provider(Section):
    """A server of hosted models. docs/hosted.md explains each field."""

    protocol: Literal["openai", "anthropic"] = "openai"
    base_url: str
    key_variable: OrNone[str] = None  # None for a server that takes no key, and sends no bill
    concurrency: Annotated[int, Field(ge=1, le=512)] = 4
    accepts: list[Feature] | None = None  # for each of its models that does not say

    @field_validator("base_url")
    @classmethod
    def _holds_no_secret(cls, url: str) -> str:
        parts = urlsplit(url := url.strip().rstrip("/"))
        if parts.scheme not in {"http", "https"} or not parts.hostname:
            raise ValueError("must be an address such as http://127.0.0.1:8000/v1")
        if "@" in parts.netloc or parts.query:
            raise ValueError("is recorded, so it may hold no password or query; use key_variable")
        if not _has_usable_port(parts):
            raise ValueError("must have a port from 1 to 65535 after the host's colon, or no colon")
        return url

    @field_validator("key_variable")
    @classmethod
    def _is_a_name(cls, name: str | None) -> str | None:
        if name is not None and not (name.isidentifier() and name.isupper()):
            raise ValueError("must be a variable's name in capitals, such as MY_KEY, and no key")
        return name


class Price(Section):
    """A hosted model's price in US dollars for a million tokens, and the day it was looked up."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    date: date


class ModelSpec(Section):
    """A catalogue entry as it is written. docs/models.md and docs/hosted.md explain each field."""

    id: str  # a Hugging Face name, a folder, or the provider's name for the model
    task: Task = "language"
    revision: OrNone[str] = None
    dtype: Literal["auto", "float32", "bfloat16", "float16", "int8"] = "auto"
    rates_by: OrNone[RatesBy] = None  # None goes by the model's size
    layers: OrNone[str] = None  # the dotted path of a decoder's layers, where they are not found
    base: OrNone[str] = None  # an adapter's base model, in place of the one that it names
    chat: bool = True  # whether its chat template is used, if it has one
    template_arguments: dict[str, JsonValue] = Field(default_factory=dict)
    thinking_tokens: PositiveInt = 2048  # the cap on a local model's thinking before an answer
    min_option_mass: Annotated[float, Field(ge=0, le=1)] = 1e-4  # under it a choice is null
    prefix: str = ""  # what an encoder expects before each text
    billions: PositiveFloat | None = None  # of parameters, for what its jobs ask of a scheduler
    encoder_decoder: bool = False  # so that it is known before its config is downloaded
    entailment: bool = False  # likewise
    gated: bool = False  # the Hub gives it only to a token that has accepted its licence
    provider: OrNone[Name] = None  # None for a model that runs in the job itself
    accepts: list[Feature] | None = None
    parameters: dict[str, JsonValue] = Field(default_factory=dict)  # added to every request
    answer_tokens: PositiveInt = 64  # the cap on a reply that names an option
    context_tokens: OrNone[PositiveInt] = None  # the context that one's own server was started with
    price: Price | None = None
    retires: date | None = None
    successor: Name | None = None
    token_scale: PositiveFloat = 1.0  # its tokenizer's count over `estimate`'s
    token_overhead: NonNegativeInt = 8  # what its chat template adds to a request

    @field_validator("template_arguments")
    @classmethod
    def _have_their_types(cls, arguments: dict[str, JsonValue]) -> dict[str, JsonValue]:
        """The command line delivers `false` as text, which a template would take for true."""
        if taken := {"messages", "tokenize", "add_generation_prompt"}.intersection(arguments):
            raise ValueError(f"may not set {', '.join(sorted(taken))}")

        def typed(value: JsonValue) -> JsonValue:
            if not isinstance(value, str):
                return value
            switches = {"true": True, "false": False}
            return int(value) if value.isdecimal() else switches.get(value.casefold(), value)

        return {name: typed(value) for name, value in arguments.items()}

    @model_validator(mode="after")
    def _local_fields_apply(self) -> Self:
        for name in LOCAL_FIELDS:
            default = ModelSpec.model_fields[name].get_default(call_default_factory=True)
            task = "embedding" if name == "prefix" else "language"
            if getattr(self, name) != default and (self.provider or self.task != task):
                raise ValueError(f"{name} is only for a local {task} model")
        return self

    @model_validator(mode="after")
    def _can_be_served(self) -> Self:
        if self.provider is not None and self.task != "language":
            raise ValueError(f"a model for {self.task} runs locally, and takes no provider")
        if self.entailment and (self.provider or self.task != "language"):
            raise ValueError("an entailment model runs locally, and takes no provider or task")
        if self.dtype == "int8" and self.task != "language":
            raise ValueError("int8 is only for Flan-T5 language models; set dtype to auto")
        if taken := SET_BY_UNDERTONE.intersection(self.parameters):
            raise ValueError(
                f"parameters may not set {', '.join(sorted(taken))}; a reply's cap is answer_tokens"
            )
        return self


class Model(ModelSpec):
    """A catalogue entry, together with its `name` and its provider's entry, `host`.

    `rates_by` is None only while a local model's size is unknown. Loading the model settles it.
    """

    name: str
    host: Provider | None = None
    plain_transformers: bool = False  # the run's setting of that name

    @model_validator(mode="after")
    def _rates_by_what_is_known(self) -> Self:
        if self.entailment:
            object.__setattr__(self, "rates_by", "yes_no")
        elif self.rates_by is None and (self.host or self.billions):
            known = "scale" if self.host else rates_by_size(1e9 * (self.billions or 0))
            object.__setattr__(self, "rates_by", known)  # the entry is frozen
        return self

    @property
    def features(self) -> set[Feature]:
        """What a request may use: the model's own list, else its provider's, else a minimum."""
        if self.host is None:
            return set()
        least: list[Feature] = ["temperature"] if self.host.protocol == "openai" else []
        return set(next(f for f in (self.accepts, self.host.accepts, least) if f is not None))

    def is_retired(self, day: date) -> bool:
        """Return whether its provider no longer serves it on `day`."""
        return self.host is not None and self.retires is not None and self.retires <= day

    def behaviour(self) -> dict[str, Any]:
        """Collect the fields that its answers depend on, as plain data for a rule's `params`."""
        if self.host is None:
            return self.model_dump(include=LOCAL_BEHAVIOUR)
        address = self.host.model_dump(include={"protocol", "base_url"})
        return self.model_dump(include=HOSTED_BEHAVIOUR) | address | {"uses": sorted(self.features)}

    def dollars(self, input_tokens: int, output_tokens: int) -> float | None:
        """Price tokens in US dollars, or give None if the provider bills and has no known price.

        A local model, or a server without a key, costs 0 unless it has a price.
        """
        if self.price is not None:
            return (input_tokens * self.price.input + output_tokens * self.price.output) / 1e6
        return None if self.host is not None and self.host.key_variable else 0.0


class CallSettings(Section):
    """The limits on model calls.

    Attributes:
        timeout: The seconds that a hosted reply may take.
        patience: The seconds for which a failing hosted call is retried.
        max_null_share: The share of one list's answers that may be null before the job fails.
    """

    timeout: PositiveFloat
    patience: NonNegativeFloat
    max_null_share: Annotated[float, Field(ge=0, le=1)]


class Role(NamedTuple):
    """A setting that names models, and the kind of model that it needs.

    Attributes:
        setting: Its key in the study's settings.
        task: Whether it needs language models or embedding models.
        names: The catalogue names that it holds.
        local: Whether the models must run in the job itself.
        causal: Whether they are probed or steered, which an encoder-decoder cannot be.
        writes: Whether they must follow instructions or write, which an entailment model cannot.
    """

    setting: str
    task: Task
    names: list[str]
    local: bool = False
    causal: bool = False
    writes: bool = False

    def takes(self, spec: ModelSpec) -> bool:
        """Return whether an entry can fill this role."""
        return spec.task == self.task and not (self.local and spec.provider)
