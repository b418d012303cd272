"""What the study kept, left out or could not read."""

import pandas as pd

from undertone.empathy.situations import usable_situations
from undertone.report.counts import Selections, by_status


def of_corpora(esconv: pd.DataFrame, min_words: int, completions: pd.DataFrame) -> Selections:
    usable = usable_situations(esconv.situation, min_words)
    return {
        "ESConv situations dropped as repeats, junk or too short": ~usable,
        **by_status("completions", completions.status),
        "completions left out as empty": completions.completion.fillna("") == "",
    }


def of_answers(
    readings: pd.DataFrame, replies: pd.DataFrame, scores: pd.DataFrame, pair_scores: pd.DataFrame
) -> Selections:
    ablated = replies.intervention == "ablate"
    return {
        **by_status("readings of activations", readings.status[readings.layer == 0]),
        **by_status("steered and unsteered replies", replies.status[~ablated]),
        **by_status("ablated replies", replies.status[ablated]),
        **by_status("scores", scores.status),
        **by_status("scores of control pairs", pair_scores.status),
    }
