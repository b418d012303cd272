"""The layer: PHEME's replies as a model labelled them with their ancestors in view.

It stands in for the paper's CaSiRe layer, which is not public. It is kept as ids and labels.

The model saw no output of Undertone. Leading mentions and the addresses of links were hidden, and
authors were numbered. A thread's other labelled posts, also later ones, were on the same sheet. A
bare retweet has the tags of the text that it repeats.

A reply is in the first of the `strata` that fits it. Their sizes were fixed before any model was
trained:

    stratum       relative chance  training  validation   test  source is not the parent
    direct        1                   1,064         250  1,206    0
    continuation  3.5                    99          21    102  138
    echo          3.5                   265          56    388  128
    newcomer      2.5                   514          87    610   38
    dialogue      1.5                   657          86    595    7

Only the models' test scores are weighted. Training, early stopping, the labels' AUCs and the tags'
calibration are not.
"""

from functools import cache

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import NO_POST, ancestor_rows, parent_rows
from undertone.papers.threads.context import normalise
from undertone.papers.threads.labelling.labels import shifts
from undertone.papers.threads.scheme import CROSS_PLATFORM
from undertone.resources import PACKAGE
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table

FILES = "papers/threads/layer_labels/pheme.csv", "papers/threads/layer_labels/sample.csv"
SECOND_PASS = "papers/threads/layer_labels/second_pass.csv"
MANUAL_RETWEET = r'(?:^|\s)(?:RT|MT) @|["“]@\w+:'

TARGETS = Table(
    "What the tree models learn and are scored against: the layer's labels for PHEME, and the "
    "labeller's or your own for other threads. weight is the number of replies that a post stands "
    "for in a score. A post without one is not scored.",
    key=("post_id",),
    columns={
        "post_id": TEXT,
        **dict.fromkeys(["sentiment", "shift"], Nullable(TEXT)),
        "source_hops": Nullable(INTEGER),
        "weight": Nullable(NUMBER),
    },
)


@cache
def layer_labels() -> pd.DataFrame:
    """Read the layer: `post_id`, `sentiment`, `source_hops`, the tags, `stratum` and `weight`.

    A reply's weight is the inverse of its chance of being drawn. The stratum `parent` has none: its
    posts were labelled because a drawn reply answers them, and are no sample of anything.
    """
    return pd.concat(map(_read, FILES), ignore_index=True)


def second_pass() -> pd.DataFrame:
    """Read the labels that some of the layer's replies got again, without sight of the first."""
    return _read(SECOND_PASS)


def _read(file: str) -> pd.DataFrame:
    return pd.read_csv(PACKAGE / file, dtype={"post_id": "str"})


def strata(posts: pd.DataFrame) -> pd.Series:
    """Name the stratum from which each reply with a text could be drawn, in whole threads.

    The rules use no model. A source other than the parent is likeliest in the second and third.
    """
    parents = parent_rows(posts)
    above = ancestor_rows(parents, max(posts.depth.max(), 1))
    authors = pd.factorize(posts.author_id)[0]
    own = (authors[above] == authors[:, None]) & (above != NO_POST)
    texts = normalise(posts.text)
    echoes = posts.text.str.contains(MANUAL_RETWEET) | (texts.str.count(" ") < 3)
    rules = {
        "direct": posts.depth == 1,
        "continuation": own[:, 0],
        "echo": echoes.to_numpy()[parents],
        "newcomer": ~own.any(axis=1),
    }
    names = pd.Series(np.select(list(rules.values()), list(rules), "dialogue"), posts.index)
    return names.where((posts.depth > 0) & (texts != ""))


def layer_targets(posts: pd.DataFrame, window: int) -> pd.DataFrame:
    """Give each post its `TARGETS` from the layer. A source beyond the window is left out."""
    rows = posts[["post_id", "parent_id"]].merge(layer_labels(), "left")
    parents = rows.parent_id.map(rows.set_index("post_id").sentiment)
    return rows.assign(
        shift=shifts(rows.sentiment, parents),
        source_hops=rows.source_hops.where(rows.source_hops <= window),
    )[list(TARGETS.columns)]


def choose_targets(
    posts: pd.DataFrame, labels: pd.DataFrame, window: int, *, from_layer: bool
) -> pd.DataFrame:
    """Give each post its `TARGETS`: PHEME's `from_layer`, and the rest from one labeller."""
    in_pheme = posts[(posts.split != CROSS_PLATFORM) & from_layer]
    others = labels[~labels.post_id.isin(in_pheme.post_id)].assign(weight=1.0)
    return pd.concat([layer_targets(in_pheme, window), others[list(TARGETS.columns)]])
