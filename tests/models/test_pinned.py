"""What the local back end returns, pinned for each `undertone.models.VERSION`.

The call cache knows the back end's code only by that number. Once it has been raised, write the
new values with `PYTHONPATH=tests python tests/models/test_pinned.py`.
"""

import json
import tempfile
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
import torch
from support.tiny_models import RANDOM, build_from_numpy

from undertone.models import VERSION
from undertone.models.calls import CallContext
from undertone.models.catalogue import CallSettings
from undertone.models.interface import Decoding, Prompt
from undertone.models.load import load_entry, load_model
from undertone.models.local.decoder import Decoder
from undertone.models.local.decoding import TokenSampler
from undertone.models.local.edits import Ablation, Addition
from undertone.models.local.model import LocalModel
from undertone.models.local.packing import can_pack
from undertone.models.usage import BudgetTracker

PINS = Path(__file__).parent / "pinned" / f"version_{VERSION}.json"
CHANGED = (
    "The local back end no longer returns what it did, and users' call caches would replay the old "
    f"replies. If the change is meant, raise VERSION in models/__init__.py above {VERSION}, and "
    "see this file's docstring."
)
# Packed; padded, with no system turn, as its window is short; padded, with no template; T5.
ARCHITECTURES = ["llama", "gemma2", "bloom", "t5"]
PROMPTS = [
    Prompt("Is it raining?", system="Be brief."),
    Prompt("Is it snowing up there?", system="Be brief."),
    Prompt("A café </s> by the sea"),
]
TOO_LONG = Prompt("far " * 70)
OPTIONS = ["so", "no", "yes"]
VECTOR = np.cos(np.arange(32.0))
EDITS = {
    "none": None,
    "addition": Addition(0, 2 * VECTOR),
    "later addition": Addition(2, -3 * VECTOR),
    "ablation": Ablation(VECTOR / np.linalg.norm(VECTOR)),
}


def replies(model):
    """All that goes through the call cache. A prompt is asked twice, and one does not fit."""
    prompts = [*PROMPTS, PROMPTS[0]] + [TOO_LONG] * (model.spec.name == "llama")
    decodings = {
        "greedy": Decoding(6, keep_cut=True),
        "whole": Decoding(6),
        "sampled": Decoding(6, temperature=0.8, keep_cut=True),
        "sampled again": Decoding(6, temperature=0.8, sample=1, keep_cut=True),
    }
    found = {name: model.generate(prompts, decoding) for name, decoding in decodings.items()}
    if isinstance(model, Decoder):
        edits = [edit for edit in EDITS.values() for _ in range(2)]
        found["edited"] = model.steer(PROMPTS[:2] * len(EDITS), edits, Decoding(6))
    choices = [
        (choice.option, choice.status, np.log([*(choice.probabilities or {}).values()]).tolist())
        for choice in model.choose(prompts, OPTIONS)
    ]
    return {name: list(map(astuple, texts)) for name, texts in found.items()} | {"choice": choices}


def internals(model):
    """Numbers that a small change moves, where it would seldom move a token."""
    found = {
        "text": [model.chat.text(prompt) for prompt in PROMPTS],
        "tokens": " ".join(map(str, model.chat.encode(PROMPTS[2]))),
        "packed": can_pack(model.network, [model.chat.encode(PROMPTS[0])]),
        "sampler": TokenSampler(0.8, [7])(None, torch.arange(4.0)[None])[0].tolist(),
    }
    if isinstance(model, Decoder):
        steps = []
        head = model.network.get_output_embeddings()
        with head.register_forward_hook(lambda *call: steps.append(call[-1][0, -1, :4].tolist())):
            for name, edit in EDITS.items():
                model.steer(PROMPTS[:1], [edit], Decoding(2))
                found[f"logits under {name}"] = steps[-1]
    return found


def load(spec, calls=None):
    return (LocalModel if spec.name == "t5" else Decoder)(spec, 3, calls)


def flat(tree, path=""):
    if isinstance(tree, dict | list | tuple):
        items = tree.items() if isinstance(tree, dict) else enumerate(tree)
        return {k: v for key, item in items for k, v in flat(item, f"{path}/{key}").items()}
    return {path: tree}


def check(found, architecture):
    assert PINS.exists(), f"Version {VERSION} has no values yet: see this file's docstring."
    pinned = json.loads(PINS.read_text(encoding="utf-8"))[architecture]
    expected = flat({name: pinned[name] for name in found})
    # Another CPU's kernels move these by about 1e-5.
    close = {k: pytest.approx(v, abs=3e-4) if type(v) is float else v for k, v in expected.items()}
    assert flat(found) == close, CHANGED


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pinned")
    return lambda architecture: build_from_numpy(architecture, folder / architecture)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_the_back_end_returns_what_its_version_did(spec, architecture):
    model = load(spec(architecture))
    check(replies(model) | internals(model), architecture)


def test_a_jobs_model_returns_the_same_whether_it_computes_or_replays(spec, tmp_path):
    """This holds the modules around the back end, which the rerun hash leaves out."""
    settings = CallSettings(timeout=1, patience=1, max_null_share=1)
    calls = CallContext(tmp_path, BudgetTracker(tmp_path / "usage", "stance", 0), settings)
    check(replies(load_entry(spec("llama"), 3, calls)), "llama")
    check(replies(load(spec("llama"), calls)), "llama")
    replayed = load_model(spec("llama").id, dtype="float32", cache_dir=tmp_path, **RANDOM)
    replayed.network.forward = None
    check(replies(replayed), "llama")


def test_load_model_computes_the_same(spec):
    check(replies(load_model(spec("t5").id, dtype="float32", cache_dir=None, **RANDOM)), "t5")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        models = {name: load(build_from_numpy(name, Path(scratch, name))) for name in ARCHITECTURES}
        values = {name: replies(model) | internals(model) for name, model in models.items()}
    sections = (
        f'"{name}": {{\n' + ",\n".join(f'  "{k}": {json.dumps(v)}' for k, v in found.items()) + "}"
        for name, found in values.items()
    )
    with PINS.open("x", encoding="utf-8") as file:  # a version's values are never rewritten
        file.write("{" + ",\n".join(sections) + "}\n")
