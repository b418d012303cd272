"""Whether the raters can be believed: their controls, their agreement, and SICI's weights.

A control is a set of items that are known to differ on a dimension. Intervals are over posts.

The rubric's yes-or-no questions and an entailment model's hypotheses were chosen on training
tweets, and then frozen. On those tweets the reference set stands in for VAST's columns.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import norm

from undertone.annotation.controls import REFERENCE, control_auc
from undertone.annotation.sici.rating import display_name, sici_of_scores
from undertone.inputs.items.stance import DIMENSIONS
from undertone.papers.stance.analysis.outcomes import strata
from undertone.papers.stance.items import reference_scores
from undertone.report.verdict import Control, ControlResults, Evidence, control_result, weakest
from undertone.schema import ESTIMATE, FLAG, INTEGER, TEXT, Table
from undertone.stats.association import ordinal_alpha, pearson_r, spearman_rho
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
# The paper does not give its reweighted variant. Ours counts the first three half as much again.
REWEIGHTED = (1.5, 1.5, 1.5, 1.0, 1.0, 1.0, 1.0)
LEAST_THRESHOLD = 0.99
NULL_CORRELATION, NULL_ITEMS = 0.1, 50_000
SHARED_FEATURES = (
    "The light rater's dimensions share their features, so any weights give the same index. Name "
    "another rater in stance.more_raters."
)
CONTROLS = Table(
    "Each rater's AUC between items that are known to be high and low on a dimension. The "
    "corpora's columns are their makers' work; the reference set is model-labelled. light "
    "marks the dimensions that the light rater scored, which is fitted on tweets.",
    key=("rater", "dimension"),
    columns={
        **dict.fromkeys(["rater", "dimension", "source"], TEXT),
        "n": INTEGER,
        "n_high": INTEGER,
        **ESTIMATE,
        "result": TEXT,
        "light": FLAG,
    },
)
AGREEMENT = Table(
    "Ordinal Krippendorff's α over all raters, and Spearman's ρ for each two.",
    key=("dimension", "statistic", "raters"),
    columns={**dict.fromkeys(["dimension", "statistic", "raters"], TEXT), "n": INTEGER, **ESTIMATE},
)


def corpus_control_labels(
    items: pd.DataFrame, semeval: pd.DataFrame, vast: pd.DataFrame
) -> dict[str, ControlLabels]:
    """Label items as high or low on each dimension, by a corpus's own column where it has one.

    Elsewhere the reference set decides. Synthetic rows are never used, and only VAST's own columns
    use items whose stance is none. Otherwise a detector of none would pass.
    """
    with_stance = items[items.label != "none"]
    marked = [
        *_vast_labels(vast[vast.item_id.isin(items.item_id) & ~vast.synthetic]),
        *_semeval_labels(semeval[semeval.item_id.isin(with_stance.item_id)]),
    ]
    return dict(_reference_labels(with_stance)) | {
        n: labels for n, labels in marked if len(labels[1])
    }


def own_control_labels(ratings: pd.DataFrame | None) -> dict[str, ControlLabels]:
    """Label items as high or low by the user's ratings. For SICI, an item needs all seven."""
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
    """Sum up a rater's controls: the coarse one is SICI's, the fine one the worst dimension's."""
    results = controls[controls.rater == rater].set_index("dimension").result.map(Control)
    return ControlResults(results[INDEX], weakest(results[list(DIMENSIONS)]))


def describe_rater(controls: pd.DataFrame, rater: str) -> str:
    """Say on how many dimensions a rater passed, and which of them the light rater scored."""
    rows = controls[(controls.rater == rater) & controls.dimension.isin(DIMENSIONS)]
    passed = (rows.result == Control.PASSED).sum()
    return f"The rater passed on {passed} of {len(DIMENSIONS)} dimensions.{light_rater_note(rows)}"


def light_rater_note(controls: pd.DataFrame) -> str:
    """Say, after a space, which dimensions of one rater's controls the light rater scored."""
    if not (light := light_dimensions(controls)):
        return ""
    return (
        f" The light rater, which is fitted on tweets, scored {listed(map(display_name, light))}."
    )


def light_dimensions(controls: pd.DataFrame) -> list[str]:
    """List the dimensions that the light rater scored, in one rater's controls."""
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


def agreement(items: pd.DataFrame, ratings: pd.DataFrame, bootstrap: Bootstrap) -> pd.DataFrame:
    """Compute Krippendorff's α over all raters, and Spearman's ρ for each pair.

    The reference set is no rater of the run, so it is in the pairs and not in α.
    """
    scores = pd.concat([ratings, reference_scores(items)])
    posts = items.set_index("item_id").post_id
    table = []
    for dimension in ("sici", *DIMENSIONS):
        if ratings.rater.nunique() > 1:
            table.append(rater_alpha(items, ratings, dimension, bootstrap))
        wide = _by_rater(scores, dimension)
        for pair in combinations(wide, 2):
            both = wide[list(pair)].dropna()
            rho = bootstrap.statistic(spearman_rho, *both.T.to_numpy(), clusters=posts[both.index])
            table.append(_row(dimension, "spearman", " and ".join(pair), len(both), *rho))
    return pd.DataFrame(table, columns=list(AGREEMENT.columns))


def rater_alpha(
    items: pd.DataFrame, ratings: pd.DataFrame, dimension: str, bootstrap: Bootstrap
) -> dict[str, object]:
    """Compute ordinal Krippendorff's α, on the items that two or more raters scored."""
    shared = _by_rater(ratings, dimension).dropna(thresh=2)
    posts = items.set_index("item_id").post_id[shared.index]
    alpha = bootstrap.statistic(ordinal_alpha, shared, clusters=posts)
    return _row(dimension, "alpha", ", ".join(shared.columns), len(shared), *alpha)


def _by_rater(ratings: pd.DataFrame, dimension: str) -> pd.DataFrame:
    wide = ratings.pivot(index="item_id", columns="rater", values=dimension)
    return wide[list(ratings.rater.unique())].astype(float)


def _row(*values: object) -> dict[str, object]:
    return dict(zip(AGREEMENT.columns, values, strict=True))


def weight_independence(
    items: pd.DataFrame, ratings: pd.DataFrame, controls: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[Evidence]:
    """Correlate SICI with a reweighted index, for S2.

    It is read from the first rater whose dimensions are independent judgments, which the light
    rater's are not. Two means of the same seven numbers correlate highly, whatever the numbers are.
    So the threshold is at least what the rater's dimensions would give if they were barely related.
    """
    independent = ratings[ratings.light_dimensions == ""]
    rater = (independent if len(independent) else ratings).rater.iloc[0]
    rated = ratings[ratings.rater == rater].merge(items, on="item_id").dropna(subset="sici")
    scores = rated[list(DIMENSIONS)].to_numpy(float)
    r = bootstrap.statistic(_reweighted_r, scores, clusters=rated.post_id)
    null = _reweighted_r(_barely_related(scores, bootstrap.rng)) if len(scores) else np.nan
    threshold = float(np.fmax(LEAST_THRESHOLD, null))
    margin = (1 - threshold) / 2  # half of the room that is left
    note = (
        f"On {len(rated):,} items, r is {r.value:.4f}. Dimensions that correlate at only "
        f"{NULL_CORRELATION} give {null:.4f}. {describe_rater(controls, rater)}"
    )
    yield Evidence(
        "S2",
        rater,
        *r,
        threshold,
        margin,
        *control_results(controls, rater),
        note="" if np.isnan(null) else note,
        invalid_reason="" if len(independent) else SHARED_FEATURES,
    )


def _reweighted_r(scores: np.ndarray) -> float:
    return pearson_r(sici_of_scores(scores), sici_of_scores(scores, REWEIGHTED))


def _barely_related(scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Draw items whose dimensions keep their distributions, joined by a Gaussian copula."""
    common, own = rng.normal(size=(NULL_ITEMS, 1)), rng.normal(size=(NULL_ITEMS, scores.shape[1]))
    quantiles = norm.cdf(np.sqrt(NULL_CORRELATION) * common + np.sqrt(1 - NULL_CORRELATION) * own)
    ranks = (quantiles * len(scores)).astype(int).clip(max=len(scores) - 1)
    return np.take_along_axis(np.sort(scores, axis=0), ranks, axis=0)
