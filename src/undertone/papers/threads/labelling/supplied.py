"""Hands the study's labels to a user's question, as its default moves or outcome."""

from collections.abc import Sequence

import pandas as pd

from undertone.papers.threads.labelling.examples import USER_ORIGIN
from undertone.papers.threads.labelling.quality import primary_controls
from undertone.papers.threads.scheme import NEGATIVE, NEGATIVITY
from undertone.report.verdict import Control


def supplied_labels(
    names: Sequence[str], labels: pd.DataFrame, user_labels: pd.DataFrame
) -> pd.DataFrame:
    """Turn some of one labeller's `LABELS` into `MODEL_LABELS`.

    A label that the user gave for every post is no model's, and has no confidence.
    """
    labels = labels.set_index("post_id")
    labels[NEGATIVITY] = (labels.sentiment == NEGATIVE).where(labels.sentiment.notna())
    given = user_labels.set_index("post_id").rename(columns={"sentiment": NEGATIVITY})
    rows = []
    for name in names:
        value = labels[name].astype(float)
        by_model = (value.notna() & given[name].reindex(value.index).isna()).any()
        confidence = value if by_model else float("nan")
        rows.append(labels[["status"]].assign(name=name, value=value, confidence=confidence))
    return pd.concat(rows).reset_index()


def supplied_checks(names: Sequence[str], quality: pd.DataFrame) -> pd.DataFrame:
    """Say how those labels were checked, as `SUPPLIED_CHECKS`, from that labeller's `QUALITY`."""
    tasks = ["sentiment" if name == NEGATIVITY else name for name in names]
    rows = primary_controls(quality).loc[tasks].assign(label=names)
    where = "only on another corpus (" + rows.against + "), and not on your posts"
    where = where.mask(rows.against == USER_ORIGIN, "on your own labels")
    where = where.mask(rows.result == Control.NOT_RUN, "nowhere")
    return rows.assign(
        sentence="A model labelled " + rows.label + ", and was checked " + where + "."
    )
