"""Gathers a run's moves and outcome: from the user's columns, their definitions, or our labels."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from undertone.annotation.definitions import label_by_definition
from undertone.inputs.posts.values import confidence_of
from undertone.models.interface import LanguageModel
from undertone.papers.threads.labelling.examples import USER_ORIGIN
from undertone.papers.threads.labelling.quality import primary_controls
from undertone.papers.threads.scheme import NEGATIVE
from undertone.questions.moves.measurements import Measurements
from undertone.questions.moves.plan import NEGATIVITY, Plan
from undertone.report.verdict import Control

SOURCES = ("posts", "given_values", "defined", "labels", "user_labels")


def label_definitions(
    model: LanguageModel, posts: pd.DataFrame, definitions: Mapping[str, str], show_parent: bool
) -> pd.DataFrame:
    """Label every post by each of the user's definitions.

    Args:
        model: The labeller.
        posts: The rows of `POSTS`.
        definitions: Each label's definition, by its name.
        show_parent: Whether the model also sees the post that each one answers.

    Returns:
        The rows of `DEFINED`.
    """
    parents = (
        posts.parent_id.map(posts.set_index("post_id").text).fillna("") if show_parent else None
    )
    return pd.concat(
        label_by_definition(model, definition, posts.text, parents).assign(
            post_id=posts.post_id, name=name
        )
        for name, definition in definitions.items()
    )


def measurements(plan: Plan, labeller: str, **tables: Any) -> Measurements:
    """Put the moves and the outcome side by side, wherever each comes from.

    Args:
        plan: What the run asks.
        labeller: Whose rows of the study's labels count.
        **tables: Those in `SOURCES`. `defined` is None if nothing has a definition, and `labels` if
            neither the default moves nor the default outcome is used. A label that `user_labels`
            gives for every post is no model's.

    Returns:
        The measurements.
    """
    posts, columns, defined, labels = (tables[name] for name in SOURCES[:4])

    def wide(rows: pd.DataFrame, column: str) -> pd.DataFrame:
        table = rows.pivot(index="post_id", columns="name", values=column)
        return table.reindex(posts.post_id).set_axis(posts.index)

    values = wide(columns, "value")
    confidence = confidence_of(values, [*plan.moves, plan.outcome])
    if defined is not None:
        labelled = wide(defined, "value")
        values = values.join(labelled)
        confidence = confidence.join(wide(defined, "confidence").fillna(labelled))
    if labels is not None:
        ours = (
            labels[labels.labeller == labeller]
            .set_index("post_id")
            .reindex(posts.post_id)
            .set_axis(posts.index)
        )
        ours[NEGATIVITY] = (ours.sentiment == NEGATIVE).where(ours.sentiment.notna())
        ours = ours[plan.ours].astype(float)
        yours = tables["user_labels"].set_index("post_id").reindex(posts.post_id)
        yours = yours.rename(columns={"sentiment": NEGATIVITY}).set_axis(posts.index)[plan.ours]
        by_model = (ours.notna() & yours.isna()).any()
        values, confidence = values.join(ours), confidence.join(ours.loc[:, by_model])
    return Measurements(
        posts, values, confidence, plan.moves, plan.outcome, plan.hops, plan.covariates
    )


def checked_elsewhere(
    plan: Plan, labeller: str, quality: pd.DataFrame | None
) -> dict[str, tuple[Control, str]]:
    """Say how each of our own labels that a run uses was checked.

    Args:
        plan: What the run asks.
        labeller: Whose labels they are.
        quality: The rows of `QUALITY`, or None if none of our labels is used.

    Returns:
        For each such label, its control's result and a sentence on it.
    """
    if quality is None:
        return {}
    controls, found = primary_controls(quality[quality.labeller == labeller]), {}
    for name in plan.ours:
        row = controls.loc["sentiment" if name == NEGATIVITY else name]
        where = f"only on another corpus ({row.against}), and not on your posts"
        where = "on your own labels" if row.against == USER_ORIGIN else where
        where = "nowhere" if row.result == Control.NOT_RUN else where
        found[name] = Control(row.result), f"A model labelled {name}, and was checked {where}."
    return found
