"""Estimates the effects of a user's own moves from a data frame, without a language model."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.posts.reader import read_posts
from undertone.inputs.posts.values import confidence_of
from undertone.papers.threads.causal.effects import ALL
from undertone.questions.moves.comparison import comparisons
from undertone.questions.moves.estimates import move_effects
from undertone.questions.moves.found import Found
from undertone.questions.moves.human_labels import read_human_labels
from undertone.questions.moves.measurements import Measurements
from undertone.questions.moves.plan import MOST_HOPS, NamedColumns, check_names
from undertone.questions.moves.questions import move_questions
from undertone.report.answers import answers_table
from undertone.stats.streams import random_stream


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
        seed: Draws the folds.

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
    check_names(moves, outcome, covariates, hops)
    linked, _, values = read_posts(posts, NamedColumns(moves, [outcome], False, (), covariates))
    confidence = confidence_of(values, [*moves, outcome])
    measured = Measurements(linked, values, confidence, moves, outcome, int(hops), covariates)
    if human_labels is not None:
        measured = replace(measured, human=read_human_labels(human_labels, measured))
    compared = comparisons(measured)
    found = move_effects(compared, random_stream(int(seed), "threads_moves"))
    answers = answers_table("threads", move_questions(compared, found))
    deciding = [Found.on_each_scale(compared, move, found)[-1].main.estimator for move in moves]
    answers = answers.assign(tag=moves, estimator=deciding, subgroup=ALL)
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
