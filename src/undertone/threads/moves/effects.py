"""Estimates the effects of a user's own moves from a data frame, without a language model."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from undertone.annotation.definitions import CONFIDENCE
from undertone.errors import InputError
from undertone.own.frames import read_frame
from undertone.own.numbers import read_numbers
from undertone.own.table import Column
from undertone.report.answers import answers_table
from undertone.stats.streams import random_stream
from undertone.threads.causal.effects import ALL
from undertone.threads.moves.estimates import label_checks, move_effects
from undertone.threads.moves.measurements import Measurements
from undertone.threads.moves.plan import FROM_TREES, MOST_HOPS, NamedColumns
from undertone.threads.moves.questions import move_questions
from undertone.threads.moves.reading import (
    MAX_LABELS,
    HumanLabels,
    named_columns,
    read_values,
)
from undertone.threads.moves.tables import CORRECTED
from undertone.threads.own import COLUMNS, read_posts


def effects(
    posts: pd.DataFrame,
    moves: Sequence[str],
    outcome: str,
    *,
    hops: int = 1,
    covariates: Sequence[str] = (),
    human_labels: pd.DataFrame | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Estimate what each move, such as an apology, does to an outcome in reply threads.

    It compares posts that have the move with posts that lack it and are alike in what precedes
    them, by a doubly robust estimator. The same comparison of earlier posts, which the move cannot
    have affected, is its negative control. No language model is loaded. docs/moves.md explains it.

    Args:
        posts: A row for each post, with `post_id` and `parent_id`, and if you have them `time`,
            `author`, `event` and `text`, under their names in docs/own-data.md.
        moves: The columns that say, yes or no, whether a post makes each move. One with a
            companion `<name>_confidence`, as from `annotate`, is taken to be a model's label.
        outcome: A column of numbers, or of yes and no. If there is no such column, "replies" is
            the number of replies that a post gets, and "any_reply" whether it gets one.
        hops: Whose value of that column counts. 1 is the mean over the replies to a post by other
            authors, 2 includes the replies to those, and 0 is the post's own value.
        covariates: Further columns to adjust for. They must be settled before the post is written.
        human_labels: People's labels for a random sample of the posts, with `post_id` and a column
            for any of the moves or the outcome. They correct the estimates. If posts were drawn
            with unequal chances, give each one's in a column `probability`.
        seed: Draws the folds.

    Returns:
        The rows and columns of `threads/effects.parquet`: for each move (`tag`), estimator and
        subgroup, the effect `ate` with its interval. The row that the answer rests on has `answer`,
        `reason` and `n_needed`. It is `corrected` if there is one, and else `aipw`, for `all`.

    Raises:
        InputError: A column is missing or cannot be read, or the posts form no trees.

    Example:
        >>> posts = pd.read_csv("examples/moves.csv")
        >>> found = ut.effects(posts, moves=["apology", "link"], outcome="score")
        >>> found.dropna(subset="answer")[["tag", "answer"]].to_numpy().tolist()
        [['apology', 'yes'], ['link', 'cannot tell']]
    """
    moves, covariates = _names(moves, "moves"), _names(covariates, "covariates")
    if not moves or not isinstance(outcome, str):
        raise InputError("Give `moves` as a list of columns, and `outcome` as one column's name.")
    if len({*moves, outcome, *covariates}) <= len(moves) + len(covariates):
        raise InputError(
            "A column is named twice. Give each as a move, the outcome or a covariate."
        )
    if hops not in range(MOST_HOPS + 1) or seed not in range(2**63):
        raise InputError(f"Give `hops` from 0 to {MOST_HOPS}, and `seed` as a whole number.")
    further = [name + CONFIDENCE for name in (*moves, outcome)]
    named = NamedColumns(moves, [outcome, *covariates], needs_text=False, ours=())
    linked, _, values = read_posts(posts, named, further)
    confidence = values.filter(further).rename(columns=lambda name: name.removesuffix(CONFIDENCE))
    human = None if human_labels is None else _read_human(human_labels, linked, moves, outcome)
    if human and outcome in human.values and outcome not in confidence:
        given = human.values[outcome].dropna()
        if given.equals(values[outcome][given.index]):  # copied with the sample, and no label
            human = replace(human, values=human.values.drop(columns=outcome))
    measured = Measurements(linked, values, confidence, moves, outcome, int(hops), covariates)
    rng = random_stream(int(seed), "threads_moves")
    found = move_effects(measured, human, rng)
    questions = move_questions(measured, found, label_checks(measured, human, rng))
    answers = answers_table("threads", questions).rename(columns={"subject": "tag"})
    corrected = answers.tag.isin(found.tag[found.estimator == CORRECTED])
    answers = answers.assign(
        estimator=corrected.map({True: CORRECTED, False: "aipw"}), subgroup=ALL
    )
    return found.merge(
        answers[["tag", "estimator", "subgroup", "answer", "reason", "n_needed"]], "left"
    )


def _names(given: object, argument: str) -> list[str]:
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise InputError(
            f"`{argument}` must be a list of column names. To label posts by a definition, call "
            "annotate first."
        )
    return list(names)


def _read_human(
    frame: pd.DataFrame, posts: pd.DataFrame, moves: list[str], outcome: str
) -> HumanLabels:
    names = [*moves, *([] if outcome in FROM_TREES else [outcome])]
    layout = {"post_id": COLUMNS["post_id"], "probability": Column("probability")}
    table = read_frame(frame, "human_labels", layout | named_columns(names, False), MAX_LABELS)
    ids = table.key("post_id")
    remedy = "Use the ids of `posts`, and only those that can be traced to a root."
    table.reject(~ids.isin(posts.post_id), "post_id", "is no post's id", remedy)
    values = read_values(table, moves, names[len(moves) :])
    if values.columns.empty:
        table.refuse(f"it has no column for any of {', '.join(names)}. Add one.")
    probability = None
    if "probability" in table:
        chances = read_numbers(table, "probability", below_1000=True)
        is_wrong = (chances <= 0) | (chances > 1)
        table.reject(is_wrong, "probability", "is no probability", "Give one above 0, up to 1.")
        probability = posts.post_id.map(chances.set_axis(ids))
    return HumanLabels(
        values.set_axis(ids).reindex(posts.post_id).set_axis(posts.index), probability
    )
