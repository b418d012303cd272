"""Our recommended vector beside those of `steering-vectors` and `repeng`, on six concepts.

    python -m benchmarks.concepts MODEL [CONCEPT ...]    # about ten minutes a concept, on one core
    python -m benchmarks.concepts table                  # of all that has been run

The peers get the same training texts. Their layer and strength are tuned by our own search, under
the same limits on fluency and relevance. Each side's choice then answers the same test prompts,
and is scored by a judge of another family than the one that guided the searches.
"""

import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import gmean

import undertone as ut
from benchmarks.sides import peer_python, run_side
from undertone.models.interface import Prompt
from undertone.models.load import load_encoder
from undertone.models.lookup import shipped
from undertone.papers.empathy.corpora import read_epitome
from undertone.papers.sources import SOURCES
from undertone.papers.threads.corpora import read_tweeteval
from undertone.questions.concept import stages
from undertone.questions.concept.answers import MARGIN
from undertone.questions.concept.candidates import WHOLE, Candidate, calibrated, layers_in_words
from undertone.questions.concept.comparisons import change, credited
from undertone.questions.concept.result import recommended
from undertone.questions.concept.rounds import Rounds, Treatment
from undertone.questions.concept.scores import FLUENCY, SCORES, Instruments
from undertone.questions.concept.settings import Concept, Condition, Round
from undertone.questions.concept.texts import training_texts
from undertone.questions.concept.tune import JUDGES, search_settings
from undertone.stats.bootstrap import Bootstrap, random_stream
from undertone.steering.activations import OPENING
from undertone.steering.direction import as_edit, from_offsets
from undertone.steering.methods import load_methods

DATA = Path(os.environ.get("UNDERTONE_DATA", "data"))
KEPT = Path(".cache/benchmarks/concepts")
PEERS = {"steering-vectors": "0.12.2", "repeng": "0.4.0"}
DESCRIPTIONS = {
    "warmth": None,
    "positive sentiment": None,
    "politeness": None,
    "formality": "Polished and official wording, with no slang.",
    # These two were chosen after the method and its settings were fixed.
    "offensiveness": None,
    "enthusiasm": "Lively excitement and eagerness.",
}
TWEETS = {
    "positive sentiment": ("sentiment", {"negative": 0, "positive": 1}),
    "offensiveness": ("offensive", {"not-offensive": 0, "offensive": 1}),
}
# The probe's shuffles and the refits have no part in the choice.
SETTINGS, DRAWS = search_settings(shuffles=2, refits=2), 2000


def texts_of(name: str) -> pd.DataFrame | None:
    """Read a concept's labelled texts. One that has only a description gets None."""
    if name == "warmth":
        rows = read_epitome(*(source.locate(DATA) for source in SOURCES["epitome"]))
        return pd.DataFrame({"text": rows.response, "label": rows.emotional_reactions})
    if name in TWEETS:
        task, labels = TWEETS[name]
        files = [source.locate(DATA) for source in SOURCES["tweeteval"]]
        rows = read_tweeteval(*(file for file in files if file.parent.name == task))
        return rows.assign(label=rows.label.map(labels))[["text", "label"]]
    if name == "politeness":
        rows = pd.read_csv(DATA / "politeness" / "politeness_dataset.csv")
        return pd.DataFrame({"text": rows.Text, "label": rows.Prediction_human})
    return None


def compare(model: Any, name: str) -> pd.DataFrame:
    """Search with each side, and return the scored test replies of their choices."""
    concept = Concept(name, DESCRIPTIONS[name])
    methods = load_methods(shipped("base.yaml")["steering_search"]["methods"])
    tables = dict(stages.choose_texts(concept, texts_of(name), None, None, SETTINGS, 0))
    tables |= stages.fit_vectors(model, methods, tables, SETTINGS, 0, DRAWS)
    sides = {"ours": searched(model, concept, tables)}
    for peer in PEERS:
        theirs = list(peers_candidates(model, peer, tables["texts"]))
        directions = calibrated(model, theirs, tables["prompts"], SETTINGS)
        sides[peer] = searched(model, concept, tables | {"directions": directions}, is_given=True)
    return tested(model, concept, tables, sides)


def searched(model: Any, concept: Concept, tables: dict, is_given: bool = False) -> dict:
    """Run every round but the test."""
    judge, tables = judge_of(concept, Round.VALIDATION), dict(tables)
    for stage in SETTINGS.stages(is_given)[:-1]:
        tables |= stages.write_replies(model, concept, stage, tables, SETTINGS, 0)
        tables |= stages.judge_replies(judge, stage, tables, SETTINGS.max_loss, 0, DRAWS)
    return tables


def tested(model: Any, concept: Concept, tables: dict, sides: dict[str, dict]) -> pd.DataFrame:
    """Have each side's choice answer the test prompts, and score the replies."""
    treatments = [Treatment(Condition.UNSTEERED, draw="unsteered")]
    for side, found in sides.items():
        choice, direction = recommended(found)
        edit = as_edit(direction, choice.alpha)
        treatments.append(Treatment(Condition.VECTOR, choice.candidate, side, choice.alpha, edit))
    prompts = tables["prompts"]
    rounds = Rounds(model, concept, tables["texts"], prompts, tables["directions"], SETTINGS)
    replies = rounds.reply(prompts[prompts.split == Round.TEST], treatments)
    replies["fluency"] = FLUENCY.of(replies, Instruments(model, concept))
    by_search = credited(judge_of(concept, Round.VALIDATION).score(replies)).concept
    scored = credited(judge_of(concept, Round.TEST).score(replies)).assign(by_search=by_search)
    return scored.assign(model=model.spec.name, name=concept.name).rename(columns={"draw": "side"})


def judge_of(concept: Concept, stage: Round) -> Any:
    return stages.judge_of(_model(stage.judge_among(JUDGES)), concept, _encoder)


@cache
def _model(name: str) -> Any:
    return ut.load_model(name)


@cache
def _encoder() -> Any:
    return load_encoder("minilm", "relevance_encoder")


def peers_candidates(model: Any, peer: str, texts: pd.DataFrame) -> Iterator[Candidate]:
    """Yield a peer's vector at each layer that we try, and at all that a trained one spans.

    Each text is the model's reply to its context, and both peers read it at its last token.
    """
    rows = training_texts(texts).astype({"system": "str"}).fillna({"system": ""})
    prompts = (Prompt(row.context or OPENING, row.system or None) for row in rows.itertuples())
    whole = pd.Series(map(model.chat.text, prompts), rows.index) + rows.text
    span = SETTINGS.span_of(len(model.layers))
    job = {"model": model.spec.id, "revision": model.spec.revision, "layers": span}
    job["pairs"] = list(zip(whole[rows.high], whole[~rows.high], strict=False))
    python = peer_python(peer, f"{peer}=={PEERS[peer]}")
    found = run_side(f"vectors_side.py {peer}", job, python)["vectors"]
    vectors = dict(zip(span, found, strict=True))
    for layers in [*([n] for n in SETTINGS.layers_of(len(model.layers))), span]:
        direction = from_offsets({n: np.array(vectors[n]) / len(layers) for n in layers})
        yield Candidate(f"{peer}, {layers_in_words(layers)}", None, peer, {WHOLE: direction})


def table(replies: pd.DataFrame) -> None:
    """Print each side's changes, and our lead over the peer that did better in the test.

    In a ratio, a gain counts as at least the margin, or a peer that gains nothing would decide it.
    """
    rows, leads, bootstrap = [], [], Bootstrap(random_stream(0, "concepts"), DRAWS)
    for cell, own in replies.groupby(["model", "name"], sort=False):
        by_side = own.assign(condition=own.side)
        gains = {}
        for side in ("ours", *PEERS):
            scores = [*(score.name for score in SCORES), "by_search"]
            changes = {score: change(by_side, score, side, "unsteered") for score in scores}
            (choice,) = own[own.side == side].head(1).itertuples()
            means = {score: each.mean() for score, each in changes.items()}
            rows.append({"cell": cell, "choice": choice.candidate, "alpha": choice.alpha, **means})
            gains[side] = changes["concept"]
        ours, theirs = gains["ours"], max((gains[peer] for peer in PEERS), key=pd.Series.mean)
        start = own.concept[own.side == "unsteered"].mean()
        lead = bootstrap.mean((ours - theirs).dropna())
        leads.append((*cell, start, ours.mean(), theirs.mean(), *lead))
    names = ["model", "concept", "start", "ours", "peer", "lead", "ci_low", "ci_high"]
    found = pd.DataFrame(leads, columns=names)
    found["ratio"] = found.ours.clip(lower=MARGIN) / found.peer.clip(lower=MARGIN)
    for shown in (pd.DataFrame(rows), found, found.groupby("model").ratio.agg(gmean)):
        print(shown.round(2).to_string(), end="\n\n")
    print(f"The geometric mean of the ratios is {gmean(found.ratio):.2f}.")


def main(what: str = "--help", *chosen: str) -> None:
    if what.startswith("-"):
        sys.exit(__doc__)
    if what != "table":
        model = ut.load_model(what, batch_size=128)
        KEPT.mkdir(parents=True, exist_ok=True)
        for name in chosen or DESCRIPTIONS:
            compare(model, name).to_parquet(KEPT / f"{model.spec.name} {name}.parquet")
    table(pd.concat(map(pd.read_parquet, sorted(KEPT.glob("*.parquet")))))


if __name__ == "__main__":
    main(*sys.argv[1:])
