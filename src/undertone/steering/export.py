"""Writes a recommended vector's two files, and the lines that put them to use."""

import json
import shlex
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from undertone.schema import INTEGER, NUMBER, TEXT, Table
from undertone.steering.direction import Direction
from undertone.steering.vector_files import GGUF, SAFETENSORS

EXPORTS = Table(
    "Each exported vector, with the lines that steer by it. The files are in the study's folder, "
    "and the lines expect them in the working one.",
    key=("file",),
    columns={
        "model": TEXT,
        "program": TEXT,
        "file": TEXT,
        "layer": INTEGER,
        "alpha": NUMBER,
        "lines": TEXT,
    },
)
TRANSFORMERS = """import transformers, undertone as ut

chat = transformers.pipeline("text-generation", {model}{revision})
with ut.Direction.load({file}).applied(chat.model, alpha={alpha:g}):
    print(chat([{{"role": "user", "content": "How was your weekend?"}}], max_new_tokens=40))"""
LLAMA_CPP = """# model.gguf is the same model, converted by llama.cpp's convert_hf_to_gguf.py.
llama-cli --model model.gguf --control-vector {file}"""


def with_evidence(direction: Direction, alpha: float, evidence: pd.DataFrame) -> Direction:
    """Put a strength and its evidence into a direction, which is to be sent to others.

    A model's folder is then given by its name alone.
    """
    model = direction.model_id
    model = Path(model).name if model and Path(model).is_absolute() else model
    rows = json.loads(evidence.to_json(orient="records"))  # in which NaN is null
    return replace(direction, model_id=model, alpha=alpha, evidence=rows)


def export(direction: Direction, folder: Path, stem: str) -> list[Path]:
    """Write a direction for transformers and, unless it steers layer 0, for llama.cpp."""
    paths = [folder / file for file, _ in usage(direction, stem).values()]
    for path in paths:
        direction.save(path)
    return paths


def usage(direction: Direction, stem: str) -> dict[str, tuple[str, str]]:
    """Name each program's file of a direction, with the lines that use it."""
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


def export_rows(model: str, stem: str, direction: Direction) -> Iterator[tuple[object, ...]]:
    """List a direction's files as rows of `EXPORTS`."""
    for program, (file, lines) in usage(direction, stem).items():
        yield model, program, f"export/{model}/{file}", direction.layer, direction.alpha, lines
