"""Download a model into the Hub's cache, so that the job that loads it needs no network."""

from pathlib import Path

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.config import ADAPTER_CONFIG, adapter_base, stored_file

# A repository often holds the same weights in several formats.
SAFETENSORS = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors", "[0-9]_*/*"]
SAFETENSORS += ["adapter_model.safetensors"]
PICKLED = ["pytorch_model*.bin", "adapter_model.bin"]
OTHER_FORMATS = ["onnx/*", "openvino/*", "coreml/*", "original/*"]


def is_on_hub(spec: Model) -> bool:
    """Return whether a model, or its base if it is an adapter, has to be downloaded."""
    return spec.host is None and not Path(_first_source(spec).id).is_dir()


def sources(spec: Model) -> dict[str, str | None]:
    """Collect the fields that decide which files `download` fetches."""
    return _first_source(spec).model_dump(include={"id", "revision", "base"})


def _first_source(spec: Model) -> Model:
    """Of an adapter in a folder, only the base can be on the Hub."""
    return (adapter_base(spec) if Path(spec.id).is_dir() else None) or spec


def download(spec: Model) -> Path:
    """Download a model's files in one format, with any base model, and return their folder."""
    folder = _download(_first_source(spec))
    base = adapter_base(spec)
    return _download(base) if base and not Path(spec.id).is_dir() and is_on_hub(base) else folder


def _download(spec: Model) -> Path:
    import httpx2  # planning a run imports this module
    from huggingface_hub import snapshot_download

    def fetch(patterns: list[str]) -> Path:
        return Path(
            snapshot_download(
                spec.id,
                revision=spec.revision,
                allow_patterns=patterns,
                ignore_patterns=OTHER_FORMATS,
            )
        )

    try:
        if not any((folder := fetch(SAFETENSORS)).glob("*model*.safetensors")):
            fetch(PICKLED)
    except (OSError, ValueError, httpx2.HTTPError) as error:
        raise InputError(
            f"The model '{spec.name}' could not be downloaded from '{spec.id}'. Check "
            f"models.{spec.name}.id and the connection, and run again. A gated model needs its "
            f"licence accepted, by the account of HF_TOKEN.\n{error}"
        ) from error
    return folder


def obstacle(spec: Model) -> str | None:
    """Say what is sure to stop a model's download, if anything."""
    from huggingface_hub import get_token
    from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

    field = "base" if Path(spec.id).is_dir() else "id"
    spec = _first_source(spec)
    try:
        validate_repo_id(spec.id)
    except ValueError:
        return f"models.{spec.name}.{field}: '{spec.id}' is neither a folder nor a name on the Hub."
    cached = stored_file(spec, "config.json") or stored_file(spec, ADAPTER_CONFIG)
    if spec.gated and not cached and not get_token():
        return (
            f"'{spec.name}' is gated. Accept its licence at https://huggingface.co/{spec.id}, "
            "and export HF_TOKEN or run `hf auth login`."
        )
    return None
