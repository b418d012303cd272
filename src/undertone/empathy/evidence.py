"""The statistics behind the empathy claims."""

from collections.abc import Iterator

import pandas as pd

from undertone.empathy.dose import paired_changes, prompt_slopes
from undertone.report.verdict import Control, Evidence, control_evidence
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate

D_MARGIN = 0.2  # Cohen's "small"
GAP_SHARE_MARGIN = 0.1
CONTROL_CLAIMS = {"resonance": "E2", "recognition": "E3"}


def decodability(decoding: pd.DataFrame) -> Iterator[Evidence]:
    for row in decoding.itertuples():
        subject = f"{row.model}, {row.facet}"
        yield Evidence("E1", subject, row.value, row.ci_low, row.ci_high, row.null, D_MARGIN)


def coarse_controls(controls: pd.DataFrame) -> Iterator[Evidence]:
    for row in controls[controls.control == "coarse"].itertuples():
        auc = Estimate(row.value, row.ci_low, row.ci_high)
        yield control_evidence(CONTROL_CLAIMS[row.facet], f"{row.model} by {row.instrument}", auc)


def dose_order(
    scores: pd.DataFrame, generations: pd.DataFrame, controls: pd.DataFrame, bootstrap: Bootstrap
) -> Iterator[Evidence]:
    """The trend, as the change that it implies at the strongest α, so that the margin applies."""
    changes = paired_changes(scores, generations).query("direction == facet == 'resonance'")
    for control in controls.query("control == 'coarse' and facet == 'resonance'").itertuples():
        curve = changes[
            (changes.model == control.model) & (changes.instrument == control.instrument)
        ]
        yield Evidence(
            "E7",
            f"{control.model} by {control.instrument}",
            *bootstrap.mean(prompt_slopes(curve) * curve.alpha.abs().max()),
            threshold=0.0,
            margin=GAP_SHARE_MARGIN * abs(control.natural_gap),
            coarse=Control(control.result),
            fine=Control.NOT_RUN,
        )
