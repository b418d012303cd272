"""The statistics behind the stance claims, each with its threshold, margin and controls.

S3 to S9 need the rater's controls, and a predictor that beats guessing in each corpus that they
use. S3, S4, S6, S7, S9, S11 and the second part of S5 leave out VAST's synthetic neutrals. S8 is
unmeasurable if only those make a difference.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from undertone.papers.stance.analysis.errors import (
    AGAINST_FALL,
    BOTH,
    EXCESS,
    GAP,
    NONE_LEAD,
    NONE_RISE,
    POOLED,
    WRONG,
)
from undertone.papers.stance.analysis.fits import boundary_shift, has_thresholds
from undertone.papers.stance.analysis.outcomes import (
    REASONS,
    no_better_than_guessing,
    without_own_systems,
)
from undertone.papers.stance.analysis.proxies import AUC_GAIN
from undertone.papers.stance.analysis.raters import (
    control_results,
    describe_rater,
    weight_independence,
)
from undertone.papers.stance.items import CORPORA
from undertone.report.findings import number
from undertone.report.verdict import Evidence, weakest
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import UNKNOWN, Estimate, least
from undertone.status import Status
from undertone.wording import listed

MARGIN = 0.02
R2_MARGIN = MARGIN**2 / 0.25  # two fits that lie MARGIN apart, over the variance of a coin
AGREEMENT_THRESHOLD = 0.667
GAIN_THAT_REMOVES = 0.05
CALIBRATED = "Its labels were calibrated, which takes out the lean that the claim is about."
MADE_BY_SYNTHETIC = (
    "VAST's synthetic neutrals make the difference, and few of its other items lack a stance. So "
    "the difference shows how the corpus was built, and says little of the model."
)
METHOD_REASONS = REASONS | {
    Status.TOO_FEW: "Too few items, or fewer than three methods that differ in both errors."
}


def collect_evidence(
    tables: Mapping[str, pd.DataFrame],
    rater: str,
    bootstrap: Bootstrap,
    calibrated: Collection[str] = (),
) -> list[Evidence]:
    """Gather the evidence for all the claims, from the study's tables by their names.

    The `rater` is the one whose SICI is used, and `calibrated` names the models whose labels were.
    The user's own systems are left out.
    """
    names = "metrics", "fits", "abstention", "contrasts", "best_methods", "proxies", "errors"
    metrics, fits, abstention, contrasts, methods, proxies, errors = (
        without_own_systems(tables[name]) for name in names
    )
    index = SiciEvidence(tables["controls"], rater, metrics)
    return [
        *rater_agreement(tables["agreement"], tables["controls"]),
        *weight_independence(tables["sample"], tables["ratings"], tables["controls"], bootstrap),
        *index.gain_over_surface(proxies),
        *index.breakpoints(fits),
        *index.excess_of_against(errors, contrasts, calibrated),
        *index.rise_of_none(contrasts, fits),
        *index.gap_between_corpora(abstention),
        *index.bottleneck(methods),
        *trade_off(methods, metrics),
        *index.moving_boundaries(tables["outcomes"], fits, bootstrap),
    ]


def rater_agreement(agreement: pd.DataFrame, controls: pd.DataFrame) -> Iterator[Evidence]:
    """Test S1 by the raters' α, which rests on every rater's controls."""
    raters = controls.rater.unique()
    results = zip(*(control_results(controls, rater) for rater in raters), strict=True)
    coarse, fine = map(weakest, results)
    each = " ".join(describe_rater(controls, rater).replace("The rater", rater) for rater in raters)
    for row in agreement.query("dimension == 'sici' and statistic == 'alpha'").itertuples():
        note = f"On {row.n:,} items. Raters who rank alike on different levels have a low α. {each}"
        yield Evidence(
            "S1",
            row.raters,
            *Estimate.of(row),
            AGREEMENT_THRESHOLD,
            MARGIN,
            coarse,
            fine,
            note=note,
        )


@dataclass(frozen=True)
class SiciEvidence:
    """The evidence for the claims that rest on a rater's SICI and on a predictor's answers.

    Attributes:
        controls: All raters' controls.
        rater: The rater whose SICI is used.
        metrics: The predictors' scores, whose macro-F1 must beat guessing.
    """

    controls: pd.DataFrame
    rater: str
    metrics: pd.DataFrame

    def gain_over_surface(self, proxies: pd.DataFrame) -> Iterator[Evidence]:
        """Test S3 by SICI's AUC minus that of the surface features.

        The lead must reach the margin. Only the features pay for being fitted, so an index that
        merely restates one of them leads by a sliver, with a very narrow interval.
        """
        for row in proxies[proxies.features == AUC_GAIN].itertuples():
            subject = _panel(row) + ("" if row.rater == self.rater else f", rated by {row.rater}")
            way = "rises" if row.r > 0 else "falls"
            note = f"Over all items, accuracy {way} with SICI (r = {number(row.r)})."
            evidence = self._of_rows("S3", subject, [row], note, row.rater, row.corpus)
            yield replace(evidence, floor=MARGIN)

    def breakpoints(self, fits: pd.DataFrame) -> Iterator[Evidence]:
        """Test S4 by the segmented fit's gain in R² over straight lines."""
        for row in fits.itertuples():
            note = (
                f"The breakpoints are at {row.b1:.2f} and {row.b2:.2f}, with p = {row.p_line:.2g} "
                f"against a line and {row.p_smooth:.2g} against a cubic."
            )
            evidence = self._of_rows("S4", _panel(row), [row], note, corpus=row.corpus)
            yield replace(evidence, margin=R2_MARGIN)

    def excess_of_against(
        self, errors: pd.DataFrame, contrasts: pd.DataFrame, calibrated: Collection[str] = ()
    ) -> Iterator[Evidence]:
        """Test S5 by the excess of 'against' in the low regime, and its fall in the high one."""
        low = errors[(errors.corpus == BOTH) & (errors.regime == "low")]
        falls = _by_model(contrasts, AGAINST_FALL)
        for excess in low[low.measure == EXCESS].itertuples():
            fall = falls[excess.model]
            note = (
                f"The share of 'against' in the low regime differs by {_signed(excess)} from its "
                f"gold share, and by {_signed(fall)} from that of like items in the high one."
            )
            evidence = self._of_rows("S5", excess.model, [excess, fall], note)
            yield (
                replace(evidence, invalid_reason=CALIBRATED)
                if excess.model in calibrated
                else evidence
            )

    def rise_of_none(self, contrasts: pd.DataFrame, fits: pd.DataFrame) -> Iterator[Evidence]:
        """Test S6 and S7 by the rise of 'none'. S7's note quotes each fit's boundaries."""
        leads, each = _by_model(contrasts, NONE_LEAD), []
        for model, rise in _by_model(contrasts, NONE_RISE).items():
            note = (
                f"The share of 'none' in the high regime differs by {_signed(rise)} from that of "
                f"like items in the low one, and by {_signed(leads[model])} from the likelier "
                "stance's."
            )
            each.append(self._of_rows("S6", model, [rise, leads[model]], note))
        yield from each
        if len(each) > 1:
            yield self._across_models(each, fits)

    def gap_between_corpora(self, abstention: pd.DataFrame) -> Iterator[Evidence]:
        """Test S8 by the error rate of 'none' in SemEval minus that in VAST."""
        gaps = abstention[(abstention.measure == WRONG) & (abstention.corpus == GAP)]
        for model in self.metrics.model.unique():
            views = {row.view: row for row in gaps[gaps.model == model].itertuples()}
            whole, natural = views["all"], views["without_synthetic"]
            note = f"On all items: {_signed(whole)}. Without synthetic ones: {_signed(natural)}."
            evidence = self._of_rows("S8", model, [whole, natural], note)
            if whole.ci_low > 0 and natural.value < MARGIN:
                evidence = replace(evidence, invalid_reason=MADE_BY_SYNTHETIC)
            yield evidence

    def bottleneck(self, summary: pd.DataFrame) -> Iterator[Evidence]:
        """Test S9 by 0.05 minus the methods' best gain in the high regime."""
        for model, row in _by_model(summary, "best_gain_high").items():
            value, high, low = GAIN_THAT_REMOVES - np.array(Estimate.of(row))
            note = f"The best of {row.methods} methods changes the accuracy by {_signed(row)}."
            evidence = self._of_rows("S9", model, [row], note)
            yield replace(evidence, value=value, ci_low=low, ci_high=high)

    def moving_boundaries(
        self, outcomes: pd.DataFrame, fits: pd.DataFrame, bootstrap: Bootstrap
    ) -> Iterator[Evidence]:
        """Test S11 by the shift of a breakpoint between those models that have breakpoints."""
        if fits.model.nunique() < 2:
            return
        for corpus, rows in fits.groupby("corpus", sort=False):
            sharp = rows.model[has_thresholds(rows)]
            models = [
                name for name in sharp if not _why_unfit_to_predict(self.metrics, name, corpus)
            ]
            evidence = Evidence("S11", CORPORA[corpus], *UNKNOWN, 0.0, MARGIN)
            if len(models) < 2:
                reason = (
                    "Only boundaries that exist can move. It needs two predictors that beat "
                    "guessing, with breakpoints that beat both a line and a smooth curve, and "
                    f"{len(models)} of {len(rows)} had that."
                )
                evidence = replace(evidence, invalid_reason=reason)
            else:
                theirs = outcomes[(outcomes.corpus == corpus) & outcomes.model.isin(models)]
                shift = boundary_shift(theirs, bootstrap)._asdict()
                evidence = replace(evidence, **shift, note=f"Between {listed(models)}.")
            yield self._with_controls(evidence)

    def _across_models(self, each: list[Evidence], fits: pd.DataFrame) -> Evidence:
        """Make S7 of the S6 of those models that beat guessing."""
        able = [evidence for evidence in each if not evidence.invalid_reason]
        if unread := [evidence for evidence in able if np.isnan(evidence.value)]:
            return replace(unread[0], claim_id="S7")
        if len(able) < 2:
            reason = "Fewer than two predictors do clearly better than guessing."
            return self._with_controls(
                Evidence("S7", POOLED, *UNKNOWN, 0.0, MARGIN, invalid_reason=reason)
            )
        fitted = fits[fits.status == Status.OK].itertuples()
        boundaries = "; ".join(f"{_panel(row)} {row.b1:.2f}, {row.b2:.2f}" for row in fitted)
        note = (
            f"Over {len(able)} of {len(each)} models. Fitted breakpoints: {boundaries or 'none'}."
        )
        if any(evidence.subject == self.rater for evidence in able):
            note += " One model rated these items itself."
        subject = min(able, key=lambda evidence: evidence.value).subject
        estimate = least(*map(Estimate.of, able))
        return self._with_controls(Evidence("S7", subject, *estimate, 0.0, MARGIN, note=note))

    def _of_rows(
        self,
        claim: str,
        subject: str,
        rows: list[Any],
        note: str,
        rater: str | None = None,
        corpus: str | None = None,
    ) -> Evidence:
        if rows[0].model == (rater or self.rater):
            note += " The model rated these items itself."
        evidence = _least_of(claim, subject, rows, note, self.metrics, corpus)
        return self._with_controls(evidence, rater)

    def _with_controls(self, evidence: Evidence, rater: str | None = None) -> Evidence:
        rater = rater or self.rater
        results = control_results(self.controls, rater)
        note = f"{evidence.note} {describe_rater(self.controls, rater)}".strip()
        return replace(evidence, coarse=results.coarse, fine=results.fine, note=note)


def trade_off(summary: pd.DataFrame, metrics: pd.DataFrame) -> Iterator[Evidence]:
    """Test S10 by the methods' trade-off. It rests on the predictor's scores, and not on SICI."""
    selectivities = _by_model(summary, "selectivity")
    for model, trade in _by_model(summary, "trade_off").items():
        selectivity = selectivities[model]
        note = (
            f"Over {trade.methods} methods the errors' changes correlate at "
            f"{number(-trade.value)}. "
            f"The methods' selectivity is {selectivity.value:.3f}, where chance gives 0. "
            "The items without a stance include VAST's synthetic neutrals."
        )
        yield _least_of("S10", model, [trade, selectivity], note, metrics, reasons=METHOD_REASONS)


def _least_of(
    claim: str,
    subject: str,
    rows: list[Any],
    note: str,
    metrics: pd.DataFrame,
    corpus: str | None = None,
    reasons: Mapping[Status, str] = REASONS,
) -> Evidence:
    """Make evidence of the least of one predictor's statistics, which must all be high."""
    if unread := [row.status for row in rows if row.status != Status.OK]:
        return Evidence(claim, subject, *UNKNOWN, 0.0, MARGIN, note=reasons[unread[0]])
    estimate = least(*map(Estimate.of, rows))
    reason = _why_unfit_to_predict(metrics, rows[0].model, corpus)
    return Evidence(claim, subject, *estimate, 0.0, MARGIN, note=note, invalid_reason=reason)


def _why_unfit_to_predict(metrics: pd.DataFrame, model: str, corpus: str | None = None) -> str:
    """Say where the model does not beat guessing: in one corpus, or else in any."""
    return " ".join(
        f"The macro-F1 of {_panel(row)}, {row.value:.2f}, is not clearly above the "
        f"{row.guessing:.2f} that guessing can reach. The majority class has {row.majority:.2f}."
        for row in no_better_than_guessing(metrics).itertuples()
        if row.model == model and corpus in {None, row.corpus}
    )


def _by_model(table: pd.DataFrame, statistic: str) -> dict[str, Any]:
    return {row.model: row for row in table[table.statistic == statistic].itertuples()}


def _signed(row: Any) -> str:
    return number(row.value, "+.3f")


def _panel(row: Any) -> str:
    return f"{row.model} on {CORPORA[row.corpus]}"
