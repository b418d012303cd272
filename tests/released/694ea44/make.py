"""Write this folder with the code of commit 694ea44, whose module names these imports are.

In a checkout of that commit, after its sample run:

    PYTHONPATH=src:tests python <this file>
"""

import json
import os
import shutil
import tempfile
from contextlib import chdir
from dataclasses import astuple
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from support import PRESETS
from support.forests import new_model, random_parents, random_tables
from support.provider import Provider
from support.tiny_models import build
from undertone.models.backends import load_language_model
from undertone.models.decoder import Decoder
from undertone.models.edits import Ablation, Addition
from undertone.models.receipts import Meter, read_receipts
from undertone.models.settings import Model
from undertone.settings import load_settings
from undertone.threads.forest import build_forest
from undertone.threads.labelling.tables import LABELS
from undertone.threads.networks.weights import load_model, save_model
from undertone.threads.prediction import attributions, predict
from undertone.threads.tables import EMBEDDINGS, POSTS

from undertone.models import loading, local
from undertone.models.calls import Run
from undertone.models.costs import usage
from undertone.models.interface import Decoding, Prompt
from undertone.storage import Provenance, read_metadata, read_table, write_table

FILES = Path(__file__).parent
COPIED = ["claims", "stance/evidence", "stance/findings", "stance/ratings"]
PROMPTS = [Prompt("Is the café open?", system="Be brief."), Prompt("Is it {raining}?")]
PRICE = {"input": 2, "output": 10, "date": "2026-01-01"}


def plain(frame):
    return json.loads(frame.to_json(orient="records", date_format="iso", double_precision=15))


def tables():
    for name in COPIED:
        (FILES / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(f"results/sample/{name}.parquet", FILES / f"{name}.parquet")
    rng = np.random.default_rng(0)
    posts, labels, embeddings = random_tables(random_parents(rng, threads=2, size=6), rng)
    known = posts.index % 3 > 0
    posts = posts.assign(
        verified=pd.Series(posts.index % 2 == 0, dtype="boolean").where(known),
        followers=pd.Series(posts.index * 7, dtype="Int64").where(known),
        stance=None,
        veracity=None,
    )
    absent = {name: None for name in LABELS.columns if name not in labels}
    labels = labels.assign(**absent | {"labeller": "random"})
    labels = labels.assign(**{name: "ok" for name in absent if name.endswith("status")})
    (FILES / "threads").mkdir()
    made = {"posts": (posts, POSTS), "labels": (labels, LABELS)}
    for name, (frame, table) in (made | {"embeddings": (embeddings, EMBEDDINGS)}).items():
        write_table(FILES / f"threads/{name}.parquet", frame, table, Provenance(seed=7))

    found = {}
    for path in sorted(FILES.rglob("*.parquet")):
        frame, metadata = read_table(path), read_metadata(path)
        found[path.relative_to(FILES).as_posix()] = {
            "key": metadata.key,
            "seed": metadata.provenance.seed,
            "length": len(frame),
            "dtypes": frame.dtypes.astype(str).to_dict(),
            "every": (every := max(1, len(frame) // 5)),
            "rows": plain(frame[::every]),
        }
    return found


def weights():
    inputs = [read_table(FILES / f"threads/{n}.parquet") for n in ("posts", "labels", "embeddings")]
    forest, ids, found = build_forest(*inputs), inputs[0].post_id, {}
    for name in ("c3t", "tgn", "bigcn"):
        model, path = new_model(name), FILES / f"threads/{name}.safetensors"
        for weight in model.parameters():  # or a layer that starts at zero would show nothing
            weight.data += 0.2 * torch.randn_like(weight)
        save_model(model, name, path, reads="random vectors")
        model = load_model(path)
        found[name] = {
            "predictions": plain(predict(model, forest, ids)),
            "logits": model(model.read(forest)).sentiment.tolist(),
        }
    model = load_model(FILES / "threads/c3t.safetensors")
    return found, plain(attributions(model, forest, ids))


def ask(model):
    replies = model.generate(PROMPTS, Decoding(8, keep_cut=True))
    replies += model.generate(PROMPTS[:1], Decoding(8, temperature=0.7, sample=1, keep_cut=True))
    return [astuple(reply) for reply in replies + model.choose(PROMPTS, ["yes", "no"])]


def context(study):
    settings = load_settings(PRESETS, {})
    return Run(FILES / "cache", Meter(FILES / "receipts", study, None), settings.calls)


def hosted():
    found = {}
    for provider, study in [("openai", "stance"), ("anthropic", "empathy")]:
        with Provider(provider) as server:
            given = {
                "providers": {provider: {"base_url": server.url, "key_variable": None}},
                "models": {"mine": {"id": "mine", "provider": provider, "price": PRICE}},
            }
            spec = load_settings(PRESETS, given).model("mine")
            answers = ask(load_language_model(spec, run=context(study)))
        found[provider] = {"settings": given, "answers": answers}
    return found


def local_calls(scratch):
    network = loading.load_network(build("llama", scratch / "llama"))
    with (
        patch.object(local, "load_network", lambda spec: network),
        patch.object(loading, "try_to_load_from_cache", lambda *_, **__: "c0ffee/config.json"),
    ):
        model = Decoder(Model(name="ours", id="our/model"), 2, context("threads"))
    edits = [Addition(1, np.arange(32.0)), Ablation(np.eye(32)[3])]
    answers = ask(model) + [astuple(reply) for reply in model.steer(PROMPTS, edits, Decoding(4))]
    with chdir(scratch):
        Path("folder").mkdir()
        Path("folder/model.safetensors").write_bytes(b"weights")
        os.utime("folder/model.safetensors", (10**9, 10**9))
        identity = loading.identity(Model(name="folder", id="folder"), network[0])
    return {"answers": answers, "identity_of_a_folder": identity}


expected = {"tables": tables()}
expected["weights"], expected["attributions"] = weights()
with tempfile.TemporaryDirectory() as folder:
    expected |= {"hosted": hosted(), "local": local_calls(Path(folder))}
expected["usage"] = plain(usage(read_receipts(FILES / "receipts")))
lines = (f'"{name}": {json.dumps(values)}' for name, values in expected.items())
(FILES / "expected.json").write_text("{" + ",\n".join(lines) + "}\n", encoding="utf-8")
