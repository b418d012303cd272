"""Counts what the study kept, left out or could not read."""

import pandas as pd

from undertone.papers.empathy.facets import INTACT, MEAN_ABLATION, ZERO_ABLATION
from undertone.papers.empathy.situations import usable_situations
from undertone.report.counts import Selections, by_status
from undertone.status import Status
from undertone.steering.degeneration import is_degenerate


def corpus_counts(esconv: pd.DataFrame, min_words: int, completions: pd.DataFrame) -> Selections:
    """Flag what a run on the public corpora leaves out.

    Args:
        esconv: The ESConv corpus.
        min_words: The fewest words of a usable situation.
        completions: All models' rows of `COMPLETIONS`.

    Returns:
        A flag for each row, under a description of what is counted.
    """
    usable = usable_situations(esconv.situation, min_words)
    return {
        "ESConv situations dropped as repeats, junk or too short": ~usable,
        **by_status("completions", completions.status),
        "completions left out as empty": completions.completion.fillna("") == "",
    }


def model_counts(
    readings: pd.DataFrame,
    replies: pd.DataFrame,
    disturbance: pd.DataFrame,
    scores: pd.DataFrame,
    pair_scores: pd.DataFrame,
) -> Selections:
    """Flag each status among the models' outputs.

    Args:
        readings: The `layer` and `status` of all recorded activations.
        replies: The rows of `GENERATIONS`.
        disturbance: The rows of `DISTURBANCE`.
        scores: The rows of `SCORES`.
        pair_scores: The rows of `PAIR_SCORES`.

    Returns:
        A flag for each row, under a description of what is counted.
    """
    ablated = replies.intervention.isin([ZERO_ABLATION, MEAN_ABLATION, INTACT])
    matched = disturbance.used[disturbance.intervention == "steer"].astype(bool)
    return {
        **by_status("readings of activations", readings.status[readings.layer == 0]),
        **by_status("steered and unsteered replies", replies.status[~ablated]),
        **by_status("ablated and intact replies", replies.status[ablated]),
        "replies that reach their token cap": replies.status == Status.TRUNCATED,
        "replies left out of the effects as degenerate": is_degenerate(replies),
        "random directions left out as not matched on KL divergence": ~matched,
        **by_status("scores", scores.status),
        **by_status("scores of control pairs", pair_scores.status),
    }
