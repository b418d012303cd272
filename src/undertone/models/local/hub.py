"""Download a model into the Hub's cache, so that the job that loads it needs no network."""

from pathlib import Path

from undertone.errors import InputError
from undertone.models.catalogue import Model

# A repository often holds the same weights in several formats.
SAFETENSORS = ["*.json", "*.txt", "*.model", "*.jinja", "model*.safetensors", "[0-9]_*/*"]
PICKLED = ["pytorch_model*.bin"]
OTHER_FORMATS = ["onnx/*", "openvino/*", "coreml/*", "original/*"]


def is_on_hub(spec: Model) -> bool:
    """Return whether the entry `spec` names a model to download, and not a folder or a server."""
    return spec.host is None and not Path(spec.id).is_dir()


def download(spec: Model) -> Path:
    """Download a model's config, tokenizer and weights, in one format only.

    Args:
        spec: Its catalogue entry.

    Returns:
        The folder in the Hub's cache that now holds the files.

    Raises:
        InputError: If the download fails.
    """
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
        if not any((folder := fetch(SAFETENSORS)).glob("model*.safetensors")):
            fetch(PICKLED)
    except (OSError, ValueError, httpx2.HTTPError) as error:
        raise InputError(
            f"The model '{spec.name}' could not be downloaded from '{spec.id}'. Check "
            f"models.{spec.name}.id and the connection, and run again. A gated model needs its "
            f"licence accepted, by the account of HF_TOKEN.\n{error}"
        ) from error
    return folder


def obstacle(spec: Model) -> str | None:
    """Return a message on what is sure to stop the download of the entry `spec`, or else None."""
    from huggingface_hub import get_token, try_to_load_from_cache

    try:
        cached = isinstance(
            try_to_load_from_cache(spec.id, "config.json", None, spec.revision), str
        )
    except ValueError:
        return f"models.{spec.name}.id: '{spec.id}' is neither a folder nor a name on the Hub."
    if spec.gated and not cached and not get_token():
        return (
            f"'{spec.name}' is gated. Accept its licence at https://huggingface.co/{spec.id}, "
            "and export HF_TOKEN or run `hf auth login`."
        )
    return None
