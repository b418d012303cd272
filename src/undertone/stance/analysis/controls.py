"""The raters' positive controls: items that are known to differ on a dimension."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from undertone.annotation.controls import REFERENCE, control_auc
from undertone.report.verdict import Control, ControlResults, control_result, weakest
from undertone.stance.index import DIMENSIONS, sici
from undertone.stance.reference import reference_scores
from undertone.stats.bootstrap import Bootstrap

INDEX = "sici"
HIGH_SCORE = 2  # the least reference score that counts as a burden
VAST_COLUMNS = {
    "visibility": ("implicit", "VAST Imp"),
    "pragmatics": ("sarcasm", "VAST Sarc"),
    "context": ("quotation", "VAST Qte"),
}
Marks = tuple[str, pd.Series]  # their source, and for each item_id whether it is high


def known_marks(items: pd.DataFrame, semeval: pd.DataFrame, vast: pd.DataFrame) -> dict[str, Marks]:
    """For each dimension and the index: a corpus's human column, or else the reference set.

    Synthetic rows are never used, and only VAST's own columns use items whose stance is none.
    Otherwise a detector of none would pass.
    """
    with_stance = items[items.label != "none"]
    human = [
        *_vast_marks(vast[vast.item_id.isin(items.item_id) & ~vast.synthetic]),
        *_semeval_marks(semeval[semeval.item_id.isin(with_stance.item_id)]),
    ]
    return dict(_reference_marks(with_stance)) | {n: marks for n, marks in human if len(marks[1])}


def given_marks(ratings: pd.DataFrame | None) -> dict[str, Marks]:
    """From a user's own ratings. The index needs all seven dimensions of an item."""
    if ratings is None:
        return dict.fromkeys([INDEX, *DIMENSIONS], ("no ratings given", pd.Series(dtype=bool)))
    scores = ratings.set_index("item_id")[list(DIMENSIONS)]
    whole = scores.dropna()
    place = pd.Series(sici(whole.to_numpy(float)), whole.index).rank(pct=True)
    marks = {name: values.dropna() >= HIGH_SCORE for name, values in scores.items()}
    return {
        name: ("your ratings", high) for name, high in ({INDEX: _thirds(place)} | marks).items()
    }


def rater_controls(
    items: pd.DataFrame, ratings: pd.DataFrame, marks: dict[str, Marks], bootstrap: Bootstrap
) -> pd.DataFrame:
    """Items are compared within their corpus, so that telling the corpora apart earns nothing."""
    table = []
    for rater, rated in ratings.merge(items, on="item_id").groupby("rater", sort=False):
        for dimension, (source, high) in marks.items():
            rows = rated.assign(high=rated.item_id.map(high)).dropna(subset=["high", dimension])
            auc = control_auc(rows[dimension], rows.high, bootstrap, rows.post_id, rows.corpus)
            sizes = {"n": len(rows), "n_high": int(rows.high.sum())}
            names = {"rater": rater, "dimension": dimension, "source": source}
            table.append(names | sizes | auc._asdict() | {"result": control_result(auc)})
    return pd.DataFrame(table)


def control_results(controls: pd.DataFrame, rater: str) -> ControlResults:
    """The coarse control is the index's, and the fine one all seven dimensions'."""
    results = controls[controls.rater == rater].set_index("dimension").result.map(Control)
    return ControlResults(results[INDEX], weakest(results[list(DIMENSIONS)]))


def dimensions_passed(controls: pd.DataFrame, rater: str) -> int:
    rows = controls[(controls.rater == rater) & controls.dimension.isin(DIMENSIONS)]
    return int((rows.result == Control.PASSED).sum())


def _vast_marks(vast: pd.DataFrame) -> Iterator[tuple[str, Marks]]:
    for dimension, (column, source) in VAST_COLUMNS.items():
        yield dimension, (source, vast.set_index("item_id")[column].astype(bool))


def _semeval_marks(semeval: pd.DataFrame) -> Iterator[tuple[str, Marks]]:
    tweets = semeval.set_index("item_id")
    yield "scope", ("SemEval Opinion Towards", tweets.opinion_towards != "target")
    toned = tweets[tweets.sentiment != "neutral"]
    opposed = (toned.sentiment == "positive") != (toned.label == "favor")
    yield "polarity_gap", ("SemEval Sentiment", opposed)


def _reference_marks(items: pd.DataFrame) -> Iterator[tuple[str, Marks]]:
    scores = reference_scores(items).merge(items[["item_id", "corpus"]]).set_index("item_id")
    place = scores.groupby("corpus")[INDEX].rank(pct=True)
    yield INDEX, (REFERENCE, _thirds(place))
    for dimension in DIMENSIONS:
        yield dimension, (REFERENCE, scores[dimension] >= HIGH_SCORE)


def _thirds(place: pd.Series) -> pd.Series:
    """The top third against the bottom one."""
    return (place > 2 / 3)[np.abs(place - 0.5) > 1 / 6]
