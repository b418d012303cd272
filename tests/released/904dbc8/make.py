"""Write this folder from a checkout of commit 904dbc8, whose module names these imports are.

In that checkout:

    PYTHONPATH=src:tests python <this file>
"""

import inspect
import json
import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path
from zipfile import ZIP_LZMA, ZipFile

import yaml
from support.provider import Provider
from undertone.settings import flatten

import undertone as ut
from undertone.models.interface import Prompt

HERE = Path(__file__).parent
PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]
RUN, CACHE = Path("results/mine"), Path("cache")
OWN = {
    "concept": "examples/politeness.csv",
    "stance": "examples/stance.csv",
    "predictions": "examples/predictions.csv",
    "audit_only": True,
    "threads": "examples/moves.csv",
    "moves": ["apology"],
    "outcome": "score",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def commands():
    text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
    lines = re.findall(r"^(?:\./run\.sh|undertone)\b(.*)", text, re.M)
    typed = (shlex.split(line, comments=True) for line in lines)
    return sorted({shlex.join(words) for words in typed if words[:1] not in (["test"], ["bench"])})


def settings():
    """Those that a page names, by their whole path or by their own name alone."""
    text = "".join(page.read_text() for page in PAGES if page.name not in {"api.md", "tables.md"})
    code = re.findall(r"`([^`\n]+)`", text) + re.findall(r"--set ([\w.]+)", text)
    quoted = set(re.findall(r"[\w.]+", " ".join(code)))
    keys = dict(flatten(yaml.safe_load(Path("presets/base.yaml").read_text())))
    return [key for key in keys if any(f".{key}".endswith(f".{word}") for word in quoted)]


def signatures():
    offered = runpy.run_path("docs/api.py")["OFFERED"]
    for name, thing in list(offered.items()):
        for member in vars(thing) if inspect.isclass(thing) else ():
            if not member.startswith("_"):
                offered[f"{name}.{member}"] = getattr(thing, member)
    found = {}
    for name, thing in offered.items():
        is_function = inspect.isfunction(thing) or inspect.ismethod(thing)
        parameters = inspect.signature(thing).parameters.values() if is_function else ()
        found[name] = {parameter.name: parameter.kind.name.lower() for parameter in parameters}
    return found


def write_manual():
    python = {page.name: code for page in PAGES if (code := blocks(page, "python"))}
    manual = {
        "commands": commands(),
        "configs": [yaml.safe_load(block) for page in PAGES for block in blocks(page, "yaml")],
        "python": {name: code for name, code in python.items() if name != "api.md"},
        "doctests": blocks(Path("docs/api.md"), "pycon"),
        "settings": settings(),
        "signatures": signatures(),
    }
    (HERE / "manual.json").write_text(f"{json.dumps(manual, indent=1)}\n")


def write_stored():
    os.environ.update(UNDERTONE_CPU_DTYPE="float32")
    given = {"own": OWN, "steering_search": {"paper_protocol": False}}
    given |= {"name": RUN.name, "cache_dir": str(CACHE)}
    command = [sys.executable, "-c", "from undertone.cli import main; main()", "--config"]
    subprocess.run([*command, *(f"{k}={json.dumps(v)}" for k, v in given.items())], check=True)
    with Provider("openai") as server:
        provider = {"base_url": server.url, "accepts": ["max_completion_tokens", "temperature"]}
        model = ut.load_model("mine", provider=provider, cache_dir=CACHE, budget=None)
        (choice,) = model.choose([Prompt("Is the café open?")], ["yes", "no"])

    run = ut.load_run(RUN)
    vector = ut.Direction.load(next(RUN.rglob("politeness.safetensors")))
    expected = {
        "shapes": {name: run.table(name).shape for name in run.tables},
        "answers": run.answers[["question_id", "answer", "reason"]].to_numpy().tolist(),
        "vector": [vector.model_id, vector.layer, vector.alpha, vector.vector[:4].tolist()],
        "hosted": [provider, choice.option],
    }
    (HERE / "expected.json").write_text(f"{json.dumps(expected)}\n")
    kept = {".parquet", ".json", ".jsonl", ".gz", ".safetensors", ".gguf"}
    with ZipFile(HERE / "stored.zip", "w", ZIP_LZMA) as archive:
        for path in sorted([*RUN.rglob("*"), *(CACHE / "calls").rglob("*")]):
            if path.suffix in kept and not {"made_from", "downloaded"} & set(path.parts):
                archive.write(path)


write_manual()
write_stored()
