"""Simulated reply trees whose sources and effects are known.

A reply's source is its nearest ancestor with a planted tag, or else its farthest. The source's tags
and the thread's heat, a latent variable, set the chance that the reply is negative. Heat also makes
toxicity and denial more common, so it confounds them, and it shows in the authors' followers.
Sarcasm is no source, but adds a little to the chance of its replies and of theirs.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from undertone.inputs.posts.trees import NO_POST, ancestor_rows, depths
from undertone.papers.threads.causal.effects import effects_table
from undertone.papers.threads.labelling.labels import shifts
from undertone.papers.threads.scheme import ALL_TAGS, SENTIMENTS
from undertone.questions.moves.measurements import mean_over_descendants
from undertone.schema import ESTIMATE, NUMBER, TEXT, Table

PLANTED = {"toxicity": 3.0, "denial": -3.0, "evidence": -2.5, "authority": -2.0}  # in log odds
SMALL, SMALL_LOG_ODDS, SMALL_HOPS = "sarcasm", 0.45, 2  # an effect of about 0.05
CONFOUNDED = ("toxicity", "denial")
LOG_ODDS = np.array([PLANTED.get(tag, 0.0) for tag in ALL_TAGS])
PREVALENCE = 0.1
POSTS_PER_THREAD = 12
CONTINUES = 0.6  # the chance that a post answers the latest one
EVENTS = 3
TEXT_WIDTH = 16
SIGNAL_TO_NOISE = 3.0  # how far a label moves a text that reveals it, in units of its noise

PLANTED_RESULTS = Table(
    "Estimates on simulated trees, beside the truth. For `source` the value is a Top-1.",
    key=("world", "tag", "estimator"),
    columns={**dict.fromkeys(["world", "tag", "estimator"], TEXT), "truth": NUMBER, **ESTIMATE},
)


@dataclass(frozen=True)
class Simulation:
    """Simulated threads, as the study's tables.

    Attributes:
        posts: The posts, which have no text.
        labels: Their true labels.
        embeddings: The vectors that stand for their texts.
        effects: The true effects of forcing each post's tags, as `effects_table` gives them.
    """

    posts: pd.DataFrame
    labels: pd.DataFrame
    embeddings: pd.DataFrame
    effects: pd.DataFrame


def simulate(
    threads: int, window: int, k: int, revealing: bool, rng: np.random.Generator
) -> Simulation:
    """Simulate threads with the large effects in `PLANTED`, and a small one of the tag `SMALL`.

    A true effect is averaged up to `k` hops down. If `revealing`, a post's embedding shows its
    sentiment and tags, and otherwise it is noise.
    """
    heat = np.repeat(rng.normal(size=threads), POSTS_PER_THREAD)
    posts, parents = _trees(heat, rng)
    ancestors = ancestor_rows(parents, window)
    odds = logit(PREVALENCE) + np.outer(heat, np.isin(ALL_TAGS, CONFOUNDED)) * 0.8
    tags = rng.random(odds.shape) < expit(odds)
    chance, source = _respond(tags[ancestors], ancestors, heat)
    drawn = np.where(rng.random(len(heat)) < chance, 0, np.where(rng.random(len(heat)) < 0.8, 1, 2))
    sentiment = pd.Series(np.array(SENTIMENTS)[drawn])
    labels = pd.DataFrame(tags, columns=ALL_TAGS, dtype="boolean").assign(
        post_id=posts.post_id,
        sentiment=sentiment,
        shift=shifts(sentiment, sentiment.reindex(parents).reset_index(drop=True)),
        source_hops=np.where(parents == NO_POST, np.nan, source + 1),
    )
    text = rng.normal(size=(len(heat), TEXT_WIDTH))
    shown = np.column_stack([np.eye(len(SENTIMENTS))[drawn], tags])
    text[:, : shown.shape[1]] += revealing * SIGNAL_TO_NOISE * shown
    embeddings = pd.DataFrame({"text_id": posts.post_id, "vector": list(text)})
    truth = effects_table(_true_effects(tags, ancestors, heat, k), posts)
    return Simulation(posts, labels, embeddings, truth)


def _trees(heat: np.ndarray, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    rows = np.arange(len(heat))
    thread, turn = np.divmod(rows, POSTS_PER_THREAD)
    back = np.where(rng.random(len(rows)) < CONTINUES, 1, rng.integers(turn.clip(min=1)) + 1)
    parents, ids = np.where(turn, rows - back, NO_POST), pd.Series(rows).astype(str)
    posts = pd.DataFrame(
        {
            "post_id": ids,
            "thread_id": ids[rows - turn].array,
            "parent_id": ids.reindex(parents).array,
            "event": (thread % EVENTS).astype(str),
            "time": pd.to_datetime(60 * turn, unit="s", utc=True),
            "text": "",
            "author_id": ids,
            "verified": False,
            "followers": np.round(10 ** (6 + 1.5 * heat.clip(-3, 3))),
            "started_thread": turn == 0,
        }
    )
    return posts.assign(depth=depths(posts)), parents


def _respond(
    above: np.ndarray, ancestors: np.ndarray, heat: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each post's chance of being negative, and its source's column of `ancestors`.

    `above` is (posts, ancestors, tags), and holds the ancestors' tags.
    """
    real = ancestors != NO_POST
    has_planted_tag = (above & (LOG_ODDS != 0)).any(axis=2) & real
    source = np.where(
        has_planted_tag.any(axis=1), has_planted_tag.argmax(axis=1), real.sum(axis=1) - 1
    )
    push = above[np.arange(len(above)), source] @ LOG_ODDS
    nudges = (above[:, :, ALL_TAGS.index(SMALL)] & real)[:, :SMALL_HOPS].sum(axis=1)
    return expit(heat + push * real[:, 0] + SMALL_LOG_ODDS * nudges), source


def _true_effects(tags: np.ndarray, ancestors: np.ndarray, heat: np.ndarray, k: int) -> np.ndarray:
    def chance(hop: int, tag: int, value: bool) -> np.ndarray:
        above = tags[ancestors]
        above[:, hop, tag] = value
        return _respond(above, ancestors, heat)[0]

    reach = min(k, ancestors.shape[1])
    effects = np.empty((k, *tags.shape))
    for tag in range(len(ALL_TAGS)):
        changes = np.column_stack(
            [chance(h, tag, True) - chance(h, tag, False) for h in range(reach)]
        )
        for hops in range(1, k + 1):
            effects[hops - 1, :, tag] = mean_over_descendants(
                changes[:, :hops], ancestors[:, : min(hops, reach)]
            )
    return effects
