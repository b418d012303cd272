"""The models by name, and their weights on disk."""

import json
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import load_file, save_file

from undertone.errors import InputError
from undertone.storage import FORMAT_VERSION
from undertone.threads.networks.base import TreeModel
from undertone.threads.networks.c3t import C3T
from undertone.threads.networks.text import TextOnly
from undertone.threads.settings import NetworkSettings

MODELS: dict[str, type[TreeModel]] = {"c3t": C3T, "text": TextOnly}


def save_model(model: TreeModel, name: str, path: Path) -> None:
    """The file holds all that is needed to build the model again."""
    header = {
        "format_version": FORMAT_VERSION,
        "model": name,
        "text_width": model.text_width,
        "window": model.window,
        "settings": model.settings.model_dump(),
    }
    save_file(model.state_dict(), path, metadata={"undertone": json.dumps(header)})


def load_model(path: Path) -> TreeModel:
    with safe_open(path, framework="pt") as file:
        header = json.loads(file.metadata()["undertone"])
    if header["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later Undertone. Upgrade Undertone.")
    settings = NetworkSettings(**header["settings"])
    model = MODELS[header["model"]](header["text_width"], header["window"], settings)
    model.load_state_dict(load_file(path))
    return model.eval()
