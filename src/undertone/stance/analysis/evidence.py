"""The statistics behind the stance claims, each with its threshold, margin and controls."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from undertone.report.verdict import Evidence
from undertone.stance.analysis.abstention import GAP, POOLED, RISE, WRONG
from undertone.stance.analysis.controls import control_results, dimensions_passed
from undertone.stance.analysis.errors import BOTH, EXCESS
from undertone.stance.analysis.outcomes import without_own_systems
from undertone.stance.analysis.proxies import AUC_GAIN
from undertone.stance.index import DIMENSIONS, sici_of_scores
from undertone.stance.names import CORPORA, REASONS
from undertone.stats.association import pearson_r
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.status import Status

MARGIN = 0.02
R2_MARGIN = MARGIN**2 / 0.25  # two fits that lie MARGIN apart, over the variance of a coin
BY_REGIME = {"S5", "S6", "S7", "S8", "S9"}
AGREEMENT_THRESHOLD = 0.667
# The paper does not give its reweighted variant. Ours counts the first three half as much again.
REWEIGHTED = (1.5, 1.5, 1.5, 1.0, 1.0, 1.0, 1.0)
WEIGHTS_THRESHOLD = 0.99
WEIGHTS_MARGIN = 0.005  # half of the room that is left above the threshold
GAIN_THAT_REMOVES = 0.05
CORRELATION_MARGIN = 0.1
TOO_FEW_METHODS = "Too few items, or fewer than three methods that differ in both errors."


def collect_evidence(
    tables: Mapping[str, pd.DataFrame], rater: str, bootstrap: Bootstrap
) -> list[Evidence]:
    """Gather the evidence for all ten claims. The user's own systems are left out of it.

    Args:
        tables: The study's tables sample, controls, agreement, proxies, fits, regimes, errors,
            abstention and best_methods, by those names, and the first rater's ratings.
        rater: The rater whose SICI is used.
        bootstrap: The source of the resamples.

    Returns:
        A piece of evidence for each claim and subject.
    """
    index = SiciEvidence(tables["controls"], rater, tables["regimes"])
    fits, abstention, methods, proxies, errors = (
        without_own_systems(tables[name])
        for name in ("fits", "abstention", "best_methods", "proxies", "errors")
    )
    return [
        *rater_agreement(tables["agreement"]),
        *weight_independence(tables["sample"], tables["ratings"], bootstrap),
        *index.gain_over_surface(proxies),
        *index.breakpoints(fits),
        *index.excess_of_against(errors),
        *index.rise_of_none(abstention, fits),
        *index.gap_between_corpora(abstention),
        *index.bottleneck(methods),
        *trade_off(methods),
    ]


def rater_agreement(agreement: pd.DataFrame) -> Iterator[Evidence]:
    """Yield S1 from the table `agreement`. It is itself a check on raters, and needs no control."""
    for row in agreement.query("dimension == 'sici' and statistic == 'alpha'").itertuples():
        note = f"On {row.n:,} items."
        yield Evidence("S1", row.raters, *_estimate(row), AGREEMENT_THRESHOLD, MARGIN, note=note)


def weight_independence(
    items: pd.DataFrame, ratings: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[Evidence]:
    """Correlate SICI with a reweighted index, for S2.

    It needs no control, as it is about the formula, whatever the ratings measure.

    Args:
        items: The items under test.
        ratings: The ratings.
        bootstrap: The source of the resamples, which are of posts.

    Yields:
        The evidence for each rater.
    """
    for rater, rows in ratings.merge(items, on="item_id").groupby("rater", sort=False):
        rated = rows.dropna(subset="sici")
        reweighted = sici_of_scores(rated[list(DIMENSIONS)].to_numpy(float), REWEIGHTED)
        r = bootstrap.statistic(pearson_r, rated.sici, reweighted, clusters=rated.post_id)
        yield Evidence("S2", rater, *r, WEIGHTS_THRESHOLD, WEIGHTS_MARGIN)


@dataclass(frozen=True)
class SiciEvidence:
    """The evidence for the claims that rest on a rater's SICI, and so on that rater's controls.

    Attributes:
        controls: All raters' controls.
        rater: The rater whose SICI is used.
        regimes: Each item's regime, whose boundaries the notes quote.
    """

    controls: pd.DataFrame
    rater: str
    regimes: pd.DataFrame

    def gain_over_surface(self, proxies: pd.DataFrame) -> Iterator[Evidence]:
        """Yield S3 from `proxies`: SICI's AUC minus that of the surface features."""
        for row in proxies[proxies.features == AUC_GAIN].itertuples():
            subject = _panel(row) + ("" if row.rater == self.rater else f", rated by {row.rater}")
            note = f"Accuracy {'rises' if row.r > 0 else 'falls'} with SICI (r = {row.r:.2f})."
            note += " The model rated these items itself." * (row.rater == row.model)
            yield self._of_row("S3", subject, row, note, row.rater)

    def breakpoints(self, fits: pd.DataFrame) -> Iterator[Evidence]:
        """Yield S4 from `fits`: the segmented fit's gain in R² over a straight line."""
        for row in fits.itertuples():
            note = f"p = {row.p_line:.2g} against a line, {row.p_smooth:.2g} against a cubic."
            yield replace(self._of_row("S4", _panel(row), row, note), margin=R2_MARGIN)

    def excess_of_against(self, errors: pd.DataFrame) -> Iterator[Evidence]:
        """Yield S5 from `errors`: how far each model over-predicts 'against' in the low regime."""
        low = errors[(errors.corpus == BOTH) & (errors.regime == "low")]
        for row in low[low.measure == EXCESS].itertuples():
            yield self._of_row("S5", row.model, row, f"On {row.n:,} items.")

    def rise_of_none(self, abstention: pd.DataFrame, fits: pd.DataFrame) -> Iterator[Evidence]:
        """Yield S6 and S7: the rise of 'none' in `abstention`, with the boundaries in `fits`."""
        rises = abstention[(abstention.measure == RISE) & (abstention.corpus == BOTH)]
        models = rises[(rises.view == "all") & (rises.model != POOLED)]
        for row in models.itertuples():
            yield self._of_row("S6", row.model, row, _other_views(rises[rises.model == row.model]))
        if len(models) < 2:
            return
        if (unread := models[models.status != Status.OK]).size:
            yield self._of_row("S7", unread.model.iloc[0], unread.iloc[0], "")
            return
        weakest = models.loc[models.value.idxmin()]
        least = Estimate(weakest.value, models.ci_low.min(), weakest.ci_high)
        fitted = fits[fits.status == Status.OK].itertuples()
        boundaries = "; ".join(f"{_panel(row)} {row.b1:.2f}, {row.b2:.2f}" for row in fitted)
        yield self._with_controls(
            "S7", weakest.model, least, f"Own boundaries: {boundaries or 'none'}."
        )

    def gap_between_corpora(self, abstention: pd.DataFrame) -> Iterator[Evidence]:
        """Yield S8 from `abstention`: the error rate of 'none' in SemEval minus that in VAST."""
        pooled = abstention[abstention.model == POOLED]
        gaps = pooled[(pooled.measure == WRONG) & (pooled.corpus == GAP)]
        yield self._of_row("S8", POOLED, gaps[gaps.view == "all"].iloc[0], _other_views(gaps))

    def bottleneck(self, summary: pd.DataFrame) -> Iterator[Evidence]:
        """Yield S9 from the methods' `summary`: 0.05 minus the best gain in the high regime."""
        for row in summary[summary.statistic == "best_gain_high"].itertuples():
            value, high, low = GAIN_THAT_REMOVES - np.array(_estimate(row))
            note = REASONS.get(row.status, f"Over {row.methods} methods.")
            yield self._with_controls("S9", row.model, Estimate(value, low, high), note)

    def _of_row(
        self, claim: str, subject: str, row: Any, note: str, rater: str | None = None
    ) -> Evidence:
        if row.status != Status.OK:
            return self._with_controls(claim, subject, UNKNOWN, REASONS[row.status], rater)
        return self._with_controls(claim, subject, _estimate(row), note, rater)

    def _with_controls(
        self, claim: str, subject: str, estimate: Estimate, note: str, rater: str | None = None
    ) -> Evidence:
        rater = rater or self.rater
        coarse, fine = control_results(self.controls, rater)
        passed = dimensions_passed(self.controls, rater)
        words = f"The rater passed on {passed} of {len(DIMENSIONS)} dimensions."
        shared = _shared_boundaries(self.regimes) if claim in BY_REGIME else ""
        note = " ".join(filter(None, [note, shared, words]))
        return Evidence(claim, subject, *estimate, 0.0, MARGIN, coarse, fine, note=note)


def trade_off(summary: pd.DataFrame) -> Iterator[Evidence]:
    """Yield S10 from the methods' `summary`. It does not rest on SICI, and so needs no control."""
    for row in summary[summary.statistic == "trade_off"].itertuples():
        note = f"Over {row.methods} methods."
        if row.status != Status.OK:
            note = (REASONS | {Status.TOO_FEW: TOO_FEW_METHODS})[row.status]
        yield Evidence("S10", row.model, *_estimate(row), 0.0, CORRELATION_MARGIN, note=note)


def _shared_boundaries(regimes: pd.DataFrame) -> str:
    if regimes.b1.isna().all():
        return ""
    b1, b2 = (f"{ends.min():.2f} to {ends.max():.2f}" for ends in (regimes.b1, regimes.b2))
    sentence = f"The folds put b1 at {b1} and b2 at {b2}"
    if regimes.b1.max() > regimes.b2.min():
        return f"{sentence}, so one SICI can be low in one fold and high in another."
    return f"{sentence}."


def _estimate(row: Any) -> Estimate:
    return Estimate(row.value, row.ci_low, row.ci_high)


def _panel(row: Any) -> str:
    return f"{row.model} on {CORPORA[row.corpus]}"


def _other_views(rows: pd.DataFrame) -> str:
    values = rows.set_index("view").value[["without_synthetic", "standardised"]]
    without, standardised = ("too few items" if np.isnan(v) else f"{v:.3f}" for v in values)
    return f"Without synthetic neutrals: {without}. Standardised for gold labels: {standardised}."
