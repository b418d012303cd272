"""Writes a recommended vector's two files, and the lines that put them to use."""

import json
import shlex
from dataclasses import replace
from pathlib import Path

import pandas as pd

from undertone.steering.direction import Direction
from undertone.steering.vector_files import GGUF, SAFETENSORS

TRANSFORMERS = """import transformers, undertone as ut

chat = transformers.pipeline("text-generation", {model}{revision})
with ut.Direction.load({file}).applied(chat.model, alpha={alpha:g}):
    print(chat([{{"role": "user", "content": "How was your weekend?"}}], max_new_tokens=40))"""
LLAMA_CPP = """# model.gguf is the same model, converted by llama.cpp's convert_hf_to_gguf.py.
llama-cli --model model.gguf --control-vector {file}"""


def with_evidence(direction: Direction, alpha: float, evidence: pd.DataFrame) -> Direction:
    """Make a direction ready to be sent to others.

    Args:
        direction: The direction, with its model's fields.
        alpha: Its recommended strength.
        evidence: What was measured of it, such as its answers.

    Returns:
        A copy that holds both. A model's folder is given by its name alone.
    """
    model = direction.model_id
    model = Path(model).name if model and Path(model).is_absolute() else model
    rows = json.loads(evidence.to_json(orient="records"))  # in which NaN is null
    return replace(direction, model_id=model, alpha=alpha, evidence=rows)


def export(direction: Direction, folder: Path, stem: str) -> list[Path]:
    """Write a direction for transformers and for llama.cpp.

    Args:
        direction: The direction.
        folder: Where to write.
        stem: The files' name, without a suffix.

    Returns:
        The safetensors file and the GGUF. A direction at layer 0 has no GGUF, as llama.cpp cannot
        steer there.

    Raises:
        InputError: A file cannot be written.
    """
    paths = [folder / file for file, _ in usage(direction, stem).values()]
    for path in paths:
        direction.save(path)
    return paths


def usage(direction: Direction, stem: str) -> dict[str, tuple[str, str]]:
    """Return each program's file of `direction`, called `stem`, with the lines that use it."""
    revision = f", revision={json.dumps(direction.revision)}" if direction.revision else ""
    model, file = json.dumps(direction.model_id or "your model"), stem + SAFETENSORS
    slots = {
        "model": model,
        "revision": revision,
        "file": json.dumps(file),
        "alpha": direction.alpha,
    }
    programs = {"transformers": (file, TRANSFORMERS.format(**slots))}
    if 0 not in {direction.layer, *direction.further}:
        programs["llama.cpp"] = stem + GGUF, LLAMA_CPP.format(file=shlex.quote(stem + GGUF))
    return programs
