"""The recommended vector beside that of `steering-vectors`, and its answers under other seeds.

    python -m benchmarks.concepts peer [CONCEPT ...] | seeds [SEED ...] | shuffled

The peer gets the same training texts, at the middle layer. Its strength is tuned by the same
search, and both are scored on the same test prompts, by a judge that took no part in either search.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd

import undertone as ut
from benchmarks.sides import peer_python, run_side
from undertone.models.interface import Prompt
from undertone.papers.empathy.corpora import read_epitome
from undertone.papers.sources import SOURCES
from undertone.papers.threads.corpora import read_tweeteval
from undertone.questions.concept.candidates import write_texts
from undertone.questions.concept.comparisons import change, credited
from undertone.questions.concept.settings import Concept, Condition
from undertone.questions.concept.stages import choose_texts
from undertone.questions.concept.texts import training_texts
from undertone.questions.concept.tune import search_settings
from undertone.stats.bootstrap import Bootstrap, random_stream
from undertone.steering.activations import OPENING

DATA = Path(os.environ.get("UNDERTONE_DATA", "data"))
CONCEPTS = {
    "warmth": "Kindness, compassion and concern for the other person.",
    "positive sentiment": "A happy, approving or optimistic tone.",
    "formality": "Polished and official wording, with no slang.",
}
REPEATED = "positive sentiment"  # over seeds and shuffled labels; its texts are quickest to read
SHOWN = ["question_id", "answer", "value", "ci_low", "ci_high"]


def texts_of(name: str) -> pd.DataFrame | None:
    if name == "warmth":
        rows = read_epitome(*(source.locate(DATA) for source in SOURCES["epitome"]))
        return pd.DataFrame({"text": rows.response, "label": rows.emotional_reactions})
    if name == "positive sentiment":
        files = [source.locate(DATA) for source in SOURCES["tweeteval"]]
        rows = read_tweeteval(*(file for file in files if file.parent.name == "sentiment"))
        return rows.assign(label=rows.label.map({"negative": 0, "positive": 1}))[["text", "label"]]
    return None


def main(what: str = "help", *chosen: str) -> None:
    if what not in {"peer", "seeds", "shuffled"}:
        sys.exit(__doc__)
    model = ut.load_model("smollm2-135m", batch_size=128)
    judge = ut.load_model("flan-t5-base", dtype="int8")

    def tune(name: str, texts: pd.DataFrame | None, **more: object) -> ut.SteeringResult:
        described = {"name": name, "description": CONCEPTS[name], "judge": judge}
        found = ut.tune_steering(model, texts, **described, **more)
        print(f"\n{name}, seed {more.get('seed', 0)}: {found}", flush=True)
        print(found.answers[SHOWN], flush=True)
        return found

    if what == "peer":
        # Only the two vectors' own replies are compared, so the other baselines are kept small.
        test = {"refits": 2, "random_directions": 2, "random_per_prompt": 1}
        test["test_judge"] = ut.load_model("flan-t5-large", dtype="int8")
        for name in chosen or CONCEPTS:
            theirs = _peers_vector(model, name, texts := texts_of(name))
            _compare(name, tune(name, texts, **test), tune(name, texts, direction=theirs, **test))
    elif what == "seeds":
        for seed in map(int, chosen or range(5)):
            tune(REPEATED, texts_of(REPEATED), seed=seed)
    else:
        texts = texts_of(REPEATED)
        tune(REPEATED, texts.assign(label=np.random.default_rng(0).permutation(texts.label)))


def _compare(name: str, ours: ut.SteeringResult, theirs: ut.SteeringResult) -> None:
    """Print each vector's gain on the test prompts, and the paired lead of ours."""
    bootstrap = Bootstrap(random_stream(0, name), 2000)
    for score in ("concept", "fluency", "relevance"):
        first, second = (
            change(credited(result.replies), score, Condition.VECTOR, Condition.UNSTEERED)
            for result in (ours, theirs)
        )
        for side, gains in {"ours": first, "theirs": second, "lead": first - second}.items():
            found = "{:+.3f} ({:+.3f} to {:+.3f})".format(*bootstrap.mean(gains.dropna()))
            print(f"Test, {name}, {score}, {side}: {found}", flush=True)


def _peers_vector(model: object, name: str, texts: pd.DataFrame | None) -> ut.Direction:
    """Each text is the model's reply to its context, and is read at its last token."""
    settings, concept = search_settings(), Concept(name, CONCEPTS[name])
    drawn = choose_texts(concept, texts, None, None, settings, seed=0)["texts"]
    rows = training_texts(write_texts(model, drawn, settings.max_new_tokens))
    rows = rows.astype({"system": "str"}).fillna({"system": ""})
    prompts = (Prompt(row.context or OPENING, row.system or None) for row in rows.itertuples())
    whole = pd.Series(map(model.chat.text, prompts), rows.index) + rows.text
    job = {"model": model.spec.id, "revision": model.spec.revision, "layer": len(model.layers) // 2}
    job["pairs"] = list(zip(whole[rows.high], whole[~rows.high], strict=False))
    python = peer_python("steering-vectors", "steering-vectors==0.12.2")
    vector = np.array(run_side("steering_vectors_side.py", job, python)["vector"])
    return ut.Direction(vector, job["layer"], float(np.linalg.norm(vector)))


if __name__ == "__main__":
    main(*sys.argv[1:])
