"""Estimates the effects of a user's moves, in three stages that the command calls too.

`read_posts` reads the table, `Measurements` holds what is asked about, and `answer_moves` does the
rest.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.posts.reader import read_posts
from undertone.inputs.tables.sources import OwnFile
from undertone.questions.moves.answers import move_questions
from undertone.questions.moves.comparison import comparisons
from undertone.questions.moves.estimates import move_effects, summary
from undertone.questions.moves.estimators import ALL
from undertone.questions.moves.excerpts import example_thread, examples
from undertone.questions.moves.human_labels import label_checks, read_human_labels
from undertone.questions.moves.measurements import Measurements
from undertone.questions.moves.plan import (
    FEWEST_SHEET_POSTS,
    MOST_HOPS,
    MOST_SHEET_POSTS,
    SHEET_POSTS,
    Plan,
)
from undertone.questions.moves.sentences import Found
from undertone.report.answers import answers_table
from undertone.stats.bootstrap import random_stream


def effects(
    posts: pd.DataFrame,
    moves: Sequence[str],
    outcome: str,
    *,
    hops: int = 1,
    covariates: Sequence[str] = (),
    human_labels: pd.DataFrame | None = None,
    sheet_posts: int = SHEET_POSTS,
    seed: int = 0,
) -> pd.DataFrame:
    """Estimate what each move, such as an apology, does to an outcome in reply threads.

    It compares posts that have the move with posts that lack it and are alike in what precedes
    them, in their author, their topic and their time, by a doubly robust estimator. The same
    comparison of earlier posts, which the move cannot have affected, is its negative control. No
    language model is loaded. docs/moves.md explains it.

    Args:
        posts: A row for each post, with `post_id` and `parent_id`, and if you have them `time`,
            `author`, `event` and `text`, under their names in docs/own-data.md.
        moves: The columns that say, yes or no, whether a post makes each move. One with a
            companion `<name>_confidence`, as from `annotate`, is taken to be a model's label.
        outcome: A column of numbers, or of yes and no. If there is no such column, "replies" is
            the number of replies that a post gets, and "any_reply" whether it gets one. It may
            be one of the moves, to ask whether a move spreads to the replies.
        hops: Whose value of that column counts. 1 is the mean over the replies to a post by other
            authors, 2 includes the replies to those, and 0 is the post's own value.
        covariates: Further columns to adjust for, of numbers or categories. They must be settled
            before the post is written.
        human_labels: People's labels for a random sample of the posts, with `post_id` and a column
            for any of the moves or the outcome. They correct the estimates. If posts were drawn
            with unequal chances, give each one's in a column `probability`. A filled labelling
            sheet works too.
        sheet_posts: For a labelling sheet, its run's `threads.answers.sheet_posts`.
        seed: Draws the folds. For a labelling sheet, give its run's seed.

    Returns:
        The rows and columns of `threads/effects.parquet`: for each move (`tag`), estimator and
        subgroup, the effect `ate` with its interval. The row that the answer rests on has `answer`,
        `reason` and `n_needed`. It is `corrected` if there is one, and else `aipw`, for `all`. If
        the outcome has a heavy tail, it may be the one whose name ends in `_asinh`.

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
    if hops not in range(MOST_HOPS + 1) or seed not in range(2**63):
        raise InputError(f"Give `hops` from 0 to {MOST_HOPS}, and `seed` as a whole number.")
    if sheet_posts not in range(FEWEST_SHEET_POSTS, MOST_SHEET_POSTS + 1):
        raise InputError(f"Give `sheet_posts` from {FEWEST_SHEET_POSTS} to {MOST_SHEET_POSTS:,}.")
    plan = Plan(moves, outcome, covariates, int(hops))
    threads = read_posts(posts, plan.columns)
    measured = Measurements.of(plan, threads.posts, threads.values)
    return answer_moves(measured, human_labels, int(sheet_posts), int(seed)).move_effects


class Answered(NamedTuple):
    """What is found of the moves, under the names of a run's tables.

    In `move_effects`, the row that each answer rests on also has that answer and its reason.
    """

    answers: pd.DataFrame
    move_effects: pd.DataFrame
    move_summary: pd.DataFrame
    label_checks: pd.DataFrame
    move_examples: pd.DataFrame
    move_thread: pd.DataFrame


def answer_moves(
    measured: Measurements,
    human_labels: OwnFile | pd.DataFrame | None,
    sheet_posts: int,
    seed: int,
    supplied_checks: pd.DataFrame | None = None,
) -> Answered:
    """Estimate each move's effect, correct it with any labels by people, and answer for it."""
    if human_labels is not None:
        human = read_human_labels(human_labels, measured, sheet_posts, seed)
        measured = replace(measured, human=human)
    compared, rng = comparisons(measured), random_stream(seed, "threads_moves")
    found = move_effects(compared, rng)
    answers = answers_table("threads", move_questions(compared, found, supplied_checks))
    deciding = [Found.on_each_scale(compared, m, found)[-1].main.estimator for m in measured.moves]
    said = answers[["answer", "reason", "n_needed"]]
    return Answered(
        answers,
        found.merge(said.assign(tag=measured.moves, estimator=deciding, subgroup=ALL), "left"),
        summary(found),
        label_checks(measured, rng),
        examples(measured, rng),
        example_thread(measured),
    )


def _names(given: object, argument: str) -> list[str]:
    names = [given] if isinstance(given, str) else given
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise InputError(
            f"`{argument}` must be a list of column names. To label posts by a definition, call "
            "annotate first."
        )
    return list(names)
