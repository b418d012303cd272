"""Tests whether SICI predicts a correct answer better than surface features of the text do."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from undertone.report.verdict import CHANCE_AUC
from undertone.stance.analysis.fits import why_unfit
from undertone.stance.analysis.outcomes import within_strata, zero_shot_groups
from undertone.stance.analysis.tables import PROXIES
from undertone.stats.association import auc_within, pearson_r
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.importance import cluster_folds, held_out_ranks
from undertone.status import Status

WORD = re.compile(r"\w+(?:['\N{RIGHT SINGLE QUOTATION MARK}]\w+)*")
NEGATION = re.compile(
    r"no|not|never|none|nor|neither|nobody|nothing|nowhere|cannot|without|\w+n\Wt"
    r"|(?:ai|are|ca|could|did|do|does|had|has|have|is|should|was|were|wo|would)nt"
)
SURFACE = ["length", "diversity", "negation", "overlap"]
FITTED = {
    "surface": SURFACE,
    **{name: [name] for name in SURFACE},
    "both": ["sici", *SURFACE],
}
AUC_GAIN = "sici_minus_surface"


def surface_features(text: str) -> tuple[float, float, float]:
    """Return the log word count of `text`, its type-token ratio and its share of negations."""
    words = WORD.findall(text.casefold())
    count = max(len(words), 1)  # a text without words has none that is distinct, or a negation
    negations = sum(bool(NEGATION.fullmatch(word)) for word in words)
    return float(np.log1p(len(words))), len(set(words)) / count, negations / count


def target_overlap(text: str, target: str) -> float:
    """Return the share of the distinct words of `target` that are in `text`."""
    in_text, in_target = (set(WORD.findall(words.casefold())) for words in (text, target))
    return len(in_text & in_target) / max(len(in_target), 1)


def compare_proxies(
    outcomes: pd.DataFrame,
    items: pd.DataFrame,
    ratings: pd.DataFrame,
    rater: str,
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Compute the AUC with which SICI, and each set of surface features, predicts a correct answer.

    Only items of one gold label and target are compared, or a detector of 'none' would do well.
    The features' weights are cross-validated. SICI has none, and must be lower for correct answers.

    Args:
        outcomes: The outcomes, of which the zero-shot ones are used.
        items: The items under test, with their texts.
        ratings: All raters' ratings.
        rater: The rater whose SICI is used. A predictor that is this rater is also tested with each
            other rater's.
        bootstrap: The source of the folds and the resamples, which are of posts.

    Returns:
        The table `PROXIES`.
    """
    texts = zip(items.text, items.target, strict=True)
    described = [(*surface_features(text), target_overlap(text, target)) for text, target in texts]
    surface = pd.DataFrame(described, items.item_id, SURFACE)
    table = []
    for panel, rows in zero_shot_groups(outcomes):
        for name in ratings.rater.unique() if panel["model"] == rater else [rater]:
            index = ratings.loc[ratings.rater == name, ["item_id", "sici"]].dropna()
            rated = rows.drop(columns="sici").merge(index).join(surface, on="item_id")
            sici, correct = rated[["sici", "correct"]].to_numpy(float).T
            r = np.nan if why_unfit(rated) else pearson_r(sici, correct)
            table += [
                (*panel.values(), name, features, len(rated), r, *estimate, status)
                for features, estimate, status in _aucs(rated, bootstrap)
            ]
    return pd.DataFrame(table, columns=list(PROXIES.columns))


def _aucs(rated: pd.DataFrame, bootstrap: Bootstrap) -> Iterator[tuple[str, Estimate, Status]]:
    ranks = why_unfit(rated) or _held_out(rated, bootstrap.rng)
    if isinstance(ranks, Status):
        yield from ((name, UNKNOWN, ranks) for name in ["sici", *FITTED, AUC_GAIN])
        return
    given = rated.correct.to_numpy(), rated.stratum.to_numpy()
    for name, scores in ranks.items():
        yield (
            name,
            bootstrap.statistic(auc_within, scores, *given, clusters=rated.post_id),
            Status.OK,
        )
    paired = ranks["sici"], ranks["surface"], *given
    yield AUC_GAIN, bootstrap.statistic(_auc_gain, *paired, clusters=rated.post_id), Status.OK


def _held_out(rated: pd.DataFrame, rng: np.random.Generator) -> dict[str, np.ndarray] | Status:
    if rated.groupby("stratum").correct.nunique().max() < 2:
        return Status.CONSTANT
    folds, ranks = cluster_folds(rated.post_id, rng), {"sici": -rated.sici.to_numpy(float)}
    for name, columns in FITTED.items():
        scores = held_out_ranks(within_strata(rated, columns), rated.correct.to_numpy(), folds)
        if scores is None:
            return Status.TOO_FEW
        ranks[name] = scores
    return ranks


def _auc_gain(sici: np.ndarray, surface: np.ndarray, *given: np.ndarray) -> float:
    # Useless features can score under a half by chance, and beating that would show nothing.
    return auc_within(sici, *given) - max(auc_within(surface, *given), CHANCE_AUC)
