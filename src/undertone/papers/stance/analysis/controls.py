"""The raters' positive controls: items that are known to differ on a dimension."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from undertone.annotation.controls import REFERENCE, control_auc
from undertone.annotation.sici.rating import display_name, sici_of_scores
from undertone.inputs.items.stance import DIMENSIONS
from undertone.papers.stance.analysis.outcomes import strata
from undertone.papers.stance.reference import reference_scores
from undertone.report.verdict import Control, ControlResults, control_result, weakest
from undertone.stats.bootstrap import Bootstrap
from undertone.wording import listed

INDEX = "sici"
HIGH_SCORE = 2  # the least reference score that counts as high
# VAST's Qte is no control for context: it is exactly whether the text has a quotation mark.
VAST_COLUMNS = {
    "visibility": ("implicit", "VAST Imp"),
    "pragmatics": ("sarcasm", "VAST Sarc"),
}
ControlLabels = tuple[str, pd.Series]  # their source, and for each item_id whether it is high


def corpus_control_labels(
    items: pd.DataFrame, semeval: pd.DataFrame, vast: pd.DataFrame
) -> dict[str, ControlLabels]:
    """Label items as high or low on each dimension, by a corpus's human column where it has one.

    Elsewhere the reference set decides. Synthetic rows are never used, and only VAST's own columns
    use items whose stance is none. Otherwise a detector of none would pass.

    Args:
        items: The items that were rated.
        semeval: The SemEval-2016 corpus.
        vast: The VAST corpus.

    Returns:
        For SICI and each dimension, the labels' source and whether each item_id is high.
    """
    with_stance = items[items.label != "none"]
    human = [
        *_vast_labels(vast[vast.item_id.isin(items.item_id) & ~vast.synthetic]),
        *_semeval_labels(semeval[semeval.item_id.isin(with_stance.item_id)]),
    ]
    return dict(_reference_labels(with_stance)) | {
        n: labels for n, labels in human if len(labels[1])
    }


def own_control_labels(ratings: pd.DataFrame | None) -> dict[str, ControlLabels]:
    """Label items as high or low on each dimension, by the user's own ratings.

    Args:
        ratings: A row of scores for each item, or None if the user gave none.

    Returns:
        What `corpus_control_labels` does. Only items with all seven scores get a label for SICI.
    """
    if ratings is None:
        return dict.fromkeys([INDEX, *DIMENSIONS], ("no ratings given", pd.Series(dtype=bool)))
    scores = ratings.set_index("item_id")[list(DIMENSIONS)]
    whole = scores.dropna()
    percentile = pd.Series(sici_of_scores(whole.to_numpy(float)), whole.index).rank(pct=True)
    labels = {name: values.dropna() >= HIGH_SCORE for name, values in scores.items()}
    return {
        name: ("your ratings", high)
        for name, high in ({INDEX: _top_against_bottom_third(percentile)} | labels).items()
    }


def rater_controls(
    items: pd.DataFrame,
    ratings: pd.DataFrame,
    labels: dict[str, ControlLabels],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Measure how well each rater's scores separate the high items from the low ones.

    Items are compared within their corpus and target, so that telling those apart earns nothing.

    Args:
        items: The items that were rated.
        ratings: All raters' ratings.
        labels: The items that are known to be high or low on each dimension.
        bootstrap: The source of the resamples, which are of posts.

    Returns:
        The table `CONTROLS`: an AUC and a result for each rater and dimension.
    """
    table = []
    items = items.assign(stratum=strata(items))
    for rater, rated in ratings.merge(items, on="item_id").groupby("rater", sort=False):
        light = rated.light_dimensions.iloc[0].split() if "light_dimensions" in rated else []
        for dimension, (source, high) in labels.items():
            rows = rated.assign(high=rated.item_id.map(high)).dropna(subset=["high", dimension])
            auc = control_auc(rows[dimension], rows.high, bootstrap, rows.post_id, rows.stratum)
            sizes = {"n": len(rows), "n_high": int(rows.high.sum())}
            names = {"rater": rater, "dimension": dimension, "source": source}
            names["light"] = dimension in light
            table.append(names | sizes | auc._asdict() | {"result": control_result(auc)})
    return pd.DataFrame(table)


def control_results(controls: pd.DataFrame, rater: str) -> ControlResults:
    """Return `rater`'s results in `controls`: coarse is SICI's, and fine the worst dimension's."""
    results = controls[controls.rater == rater].set_index("dimension").result.map(Control)
    return ControlResults(results[INDEX], weakest(results[list(DIMENSIONS)]))


def describe_rater(controls: pd.DataFrame, rater: str) -> str:
    """Return sentences on how many dimensions `rater` passed in `controls`, and who scored them."""
    rows = controls[(controls.rater == rater) & controls.dimension.isin(DIMENSIONS)]
    passed = (rows.result == Control.PASSED).sum()
    return f"The rater passed on {passed} of {len(DIMENSIONS)} dimensions.{light_rater_note(rows)}"


def light_rater_note(controls: pd.DataFrame) -> str:
    """Return a sentence, after a space, on the light rater's part in one rater's `controls`."""
    if not (light := light_dimensions(controls)):
        return ""
    return (
        f" The light rater, which is fitted on tweets, scored {listed(map(display_name, light))}."
    )


def light_dimensions(controls: pd.DataFrame) -> list[str]:
    """Return the dimensions that the light rater scored, in one rater's `controls`."""
    # The first release's tables have no such column.
    return list(controls.dimension[controls.light.eq(True)]) if "light" in controls else []


def _vast_labels(vast: pd.DataFrame) -> Iterator[tuple[str, ControlLabels]]:
    for dimension, (column, source) in VAST_COLUMNS.items():
        yield dimension, (source, vast.set_index("item_id")[column].astype(bool))


def _semeval_labels(semeval: pd.DataFrame) -> Iterator[tuple[str, ControlLabels]]:
    tweets = semeval.set_index("item_id")
    yield "scope", ("SemEval Opinion Towards", tweets.opinion_towards != "target")
    with_sentiment = tweets[tweets.sentiment != "neutral"]
    opposed = (with_sentiment.sentiment == "positive") != (with_sentiment.label == "favor")
    yield "polarity_gap", ("SemEval Sentiment", opposed)


def _reference_labels(items: pd.DataFrame) -> Iterator[tuple[str, ControlLabels]]:
    scores = reference_scores(items).merge(items[["item_id", "corpus"]]).set_index("item_id")
    percentile = scores.groupby("corpus")[INDEX].rank(pct=True)
    yield INDEX, (REFERENCE, _top_against_bottom_third(percentile))
    for dimension in DIMENSIONS:
        yield dimension, (REFERENCE, scores[dimension] >= HIGH_SCORE)


def _top_against_bottom_third(percentile: pd.Series) -> pd.Series:
    """Flag the top third as high and the bottom third as low, and drop the middle."""
    return (percentile > 2 / 3)[np.abs(percentile - 0.5) > 1 / 6]
