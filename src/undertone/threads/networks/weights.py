"""The models by name, and their weights on disk."""

import json
from pathlib import Path
from typing import Any

import safetensors.torch

from undertone.models.header import as_metadata, read_header
from undertone.threads.networks.base import TreeModel
from undertone.threads.networks.c3t import C3T, ParentOnly, WithoutTags
from undertone.threads.networks.graph import GACL, BiGCN
from undertone.threads.networks.temporal import TGAT, TGN
from undertone.threads.networks.text import TextOnly, TextWithTags
from undertone.threads.settings import NetworkSettings

MODELS: dict[str, type[TreeModel]] = {
    "c3t": C3T,
    "text": TextOnly,
    "text_tags": TextWithTags,
    "bigcn": BiGCN,
    "gacl": GACL,
    "tgat": TGAT,
    "tgn": TGN,
    "no_tags": WithoutTags,
    "parent_only": ParentOnly,
    # These differ in how they are trained.
    **dict.fromkeys(["no_counterfactual", "no_invariance", "light_tags"], C3T),
}


def save_model(model: TreeModel, name: str, path: Path, reads: str | None = None) -> None:
    """The file holds all that is needed to build the model again. `reads` names its input."""
    encoder: Any = getattr(model.reader, "network", None)
    header = {
        "model": name,
        "reads": reads,
        "text_width": model.text_width,
        "window": model.window,
        "settings": model.settings.model_dump(),
        "encoder": encoder and json.loads(encoder.config.to_json_string()),
    }
    safetensors.torch.save_model(model, str(path), metadata=as_metadata(header))


def load_model(path: Path) -> TreeModel:
    header = read_header(path)
    settings = NetworkSettings(**header["settings"])
    model = MODELS[header["model"]](header["text_width"], header["window"], settings)
    if header["encoder"]:
        from undertone.threads.networks.reader import blank_reader  # transformers is slow to import

        model.reader = blank_reader(header["encoder"])
    safetensors.torch.load_model(model, path)
    return model.eval()
