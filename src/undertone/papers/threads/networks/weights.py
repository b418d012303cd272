"""A tree model's weights on disk."""

import json
from collections.abc import Iterable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

import safetensors.torch

from undertone.papers.threads.networks.base import TreeModel
from undertone.papers.threads.settings import NetworkSettings
from undertone.papers.threads.variants import VARIANTS
from undertone.storage import as_metadata, read_header

Network = TypeVar("Network", bound=TreeModel)


def save_model(
    model: TreeModel,
    name: str,
    path: Path,
    text_input: str | None = None,
    seen: Iterable[str] | None = None,
) -> None:
    """Save a tree model as safetensors, with a header that is enough to build it again.

    Args:
        model: The model.
        name: Its key in `VARIANTS`.
        path: The file to write.
        text_input: The encoder's id, and whether the model takes its embeddings or its tokens.
        seen: The `thread_digests` of the threads that it was trained or selected on.
    """
    encoder: Any = getattr(model.reader, "network", None)
    header = {
        "model": name,
        "reads": text_input,
        "text_width": model.text_width,
        "window": model.window,
        "settings": model.settings.model_dump(),
        "encoder": encoder and json.loads(encoder.config.to_json_string()),
        "seen": None if seen is None else " ".join(sorted(set(seen))),
    }
    safetensors.torch.save_model(model, str(path), metadata=as_metadata(header))


def load_model(path: Path) -> TreeModel:
    """Load a saved tree model of any kind, on the CPU and in evaluation mode."""
    network: type[TreeModel] = resolve_name(VARIANTS[read_header(path)["model"]].network)
    return load_as(network, path)


def load_as(network: type[Network], path: Path) -> Network:
    """Load a saved tree model whose network is known, on the CPU and in evaluation mode.

    A script calls this in place of `load_model`, so that its rerun hash covers that network.
    """
    header = read_header(path)
    settings = NetworkSettings(**header["settings"])
    model = network(header["text_width"], header["window"], settings)
    if header["encoder"]:
        # Imported here, as transformers is slow to import.
        from undertone.papers.threads.networks.text_encoder import blank_encoder

        model.reader = blank_encoder(header["encoder"])
    safetensors.torch.load_model(model, path)
    return model.eval()
