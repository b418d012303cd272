"""Picks the statistic behind each empathy claim, with its threshold, margin and controls."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from undertone.empathy.analysis.controls import control_results, natural_gap
from undertone.empathy.facets import RANDOM_EQUAL_NORM
from undertone.empathy.settings import CLASSIFIER
from undertone.report.verdict import Control, Evidence, control_evidence, weakest
from undertone.stats.estimate import Estimate

D_MARGIN = 0.2  # Cohen's "small"
GAP_SHARE_MARGIN = 0.1
RELIABLE_ALPHA, ALPHA_MARGIN = 0.667, 0.05
PREFERENCE_MARGIN = 0.1
CONTROL_CLAIMS = {"resonance": "E2", "recognition": "E3"}
RAISES = ["change", "over_random", "over_random_equal_norm"]
# A claim's arms, the facet that is scored, the contrasts that must all lie above 0, and whether it
# is about the classifier alone.
EFFECT_CLAIMS = {
    "E6": (["resonance", "resonance_raw"], "resonance", RAISES, True),
    "E7": (["resonance"], "resonance", ["trend"], False),
    "E8": (["resonance"], "resonance", ["over_other_direction"], False),
    "E9": (["recognition"], "recognition", RAISES, False),
    "E10": (["recognition"], "recognition", ["ablation_drop_after_length"], True),
}


def all_evidence(
    decoding: pd.DataFrame,
    controls: pd.DataFrame,
    agreement: pd.DataFrame,
    text_change: pd.DataFrame,
    effects: pd.DataFrame,
    conditions: pd.DataFrame,
    preferences: pd.DataFrame | None,
) -> list[Evidence]:
    """Gather the evidence for all the study's claims.

    Args:
        decoding: The rows of `DECODING`.
        controls: The rows of `CONTROLS`.
        agreement: The rows of `AGREEMENT`.
        text_change: The rows of `TEXT_CHANGE`.
        effects: The rows of `EFFECTS`.
        conditions: The rows of `CONDITIONS`.
        preferences: The rows of the panel's `PREFERENCES`, or None if no sheets came back.

    Returns:
        An entry for each claim and each model, arm or instrument that it is about.
    """
    return [
        *_decodability(decoding),
        *coarse_controls(controls),
        *judges_agree(agreement, controls),
        *rewriting(text_change),
        *score_changes(effects, controls, conditions),
        *([] if preferences is None else perception(preferences)),
    ]


def _decodability(decoding: pd.DataFrame) -> Iterator[Evidence]:
    for row in decoding.itertuples():
        subject = f"{row.model}, {row.facet}"
        yield Evidence("E1", subject, row.value, row.ci_low, row.ci_high, row.null, D_MARGIN)


def coarse_controls(controls: pd.DataFrame) -> Iterator[Evidence]:
    """Yield the evidence for E2 and E3, from each coarse control among `controls`."""
    for row in controls[controls.control == "coarse"].itertuples():
        auc = Estimate(row.value, row.ci_low, row.ci_high)
        yield control_evidence(CONTROL_CLAIMS[row.facet], f"{row.model} by {row.instrument}", auc)


def judges_agree(agreement: pd.DataFrame, controls: pd.DataFrame) -> Iterator[Evidence]:
    """Yield the evidence for E4, from the judges' `agreement` on affect and their `controls`."""
    between_judges = (agreement[["first", "second"]] != CLASSIFIER).all(axis=1)
    for row in agreement[between_judges & (agreement.facet == "resonance")].itertuples():
        judges = [
            control_results(controls, row.model, j, row.facet) for j in (row.first, row.second)
        ]
        yield Evidence(
            "E4",
            f"{row.model} by {row.first} and {row.second}",
            *(row.value, row.ci_low, row.ci_high, RELIABLE_ALPHA, ALPHA_MARGIN),
            coarse=weakest(judge.coarse for judge in judges),
            note=f"Spearman's rho is {row.spearman:.2f}." if pd.notna(row.spearman) else "",
        )


def rewriting(text_change: pd.DataFrame) -> Iterator[Evidence]:
    """Yield the evidence for E5, from each arm's lead over random ones in `text_change`."""
    for row in text_change[text_change.contrast == "over_random"].itertuples():
        yield Evidence(
            "E5",
            f"{row.model}, {row.arm}",
            *(row.value, row.ci_low, row.ci_high, 0.0, GAP_SHARE_MARGIN * row.unrelated),
            note=_alpha_note(row.alpha),
        )


def score_changes(
    effects: pd.DataFrame, controls: pd.DataFrame, conditions: pd.DataFrame
) -> Iterator[Evidence]:
    """Gather the evidence for E6 to E10.

    Of several contrasts the least counts: a claim holds if all do, and fails if one does.

    Args:
        effects: The rows of `EFFECTS`.
        controls: The rows of `CONTROLS`.
        conditions: The rows of `CONDITIONS`, which say where the text is degenerate.

    Yields:
        An entry for each claim, model, arm and instrument.
    """
    for claim_id, (arms, facet, contrasts, classifier_only) in EFFECT_CLAIMS.items():
        rows = effects[effects.arm.isin(arms) & (effects.facet == facet)]
        rows = rows[rows.contrast.isin(contrasts)]
        for (model, instrument, arm), parts in rows.groupby(
            ["model", "instrument", "arm"], sort=False
        ):
            if classifier_only and instrument != CLASSIFIER:
                continue
            known = control_results(controls, model, instrument, facet)
            of_arm = conditions[(conditions.model == model) & (conditions.arm == arm)]
            remark, invalid_reason = _state_of_text(of_arm, parts.alpha.iloc[0], contrasts)
            yield Evidence(
                claim_id,
                f"{model}, {arm} by {instrument}",
                *Estimate(*parts[list(Estimate._fields)].min(skipna=False)),
                threshold=0.0,
                margin=GAP_SHARE_MARGIN * abs(natural_gap(controls, model, instrument, facet)),
                coarse=known.coarse,
                fine=known.fine,
                note=f"{_describe(parts, contrasts)} {remark}".strip(),
                invalid_reason=invalid_reason,
            )


def perception(preferences: pd.DataFrame) -> Iterator[Evidence]:
    """Yield the evidence for E11 from `preferences`. Its control is the calibration on warmth."""
    warmth = preferences[preferences.facet == "resonance"].set_index("pairs")
    row = warmth.loc["steered"]
    yield Evidence(
        "E11",
        f"{row.model}, by {row.raters} rater{'s' * int(row.raters != 1)}",
        *(row.value, row.ci_low, row.ci_high, 0.5, PREFERENCE_MARGIN),
        coarse=Control(warmth.result["calibration"]),
    )


def _describe(parts: pd.DataFrame, contrasts: Sequence[str]) -> str:
    first = parts.iloc[0]
    sentences = [f"{first.tier.capitalize()} analysis."]
    if "ablation" not in first.contrast:
        sentences.append(_alpha_note(first.alpha))
    if len(contrasts) > 1 and parts.value.notna().all():
        change, own, equal = parts.set_index("contrast").value[contrasts]
        sentences.append(
            f"The change is {change:+.2f}; random directions give {change - own:+.2f}, and at "
            f"equal norm {change - equal:+.2f}."
        )
    return " ".join(sentences)


def _state_of_text(arm: pd.DataFrame, alpha: float, contrasts: Sequence[str]) -> tuple[str, str]:
    """Return a remark on the degenerate replies behind a score, and why it is invalid if it is."""
    if "ablation" in contrasts[0]:
        row = arm[arm.intervention == "ablate"].iloc[0]
        remark = (
            f"Of the ablated replies {row.share_degenerate:.0%} are degenerate, and "
            f"{row.share_at_cap:.0%} reach the token cap."
        )
        return remark, "The ablation breaks the text." if row.degenerate else ""
    randoms = arm[(arm.kind == RANDOM_EQUAL_NORM) & (arm.alpha == alpha)].share_degenerate
    if contrasts != RAISES or not randoms.any():
        return "", ""
    return f"Of the replies at equal norm {randoms.mean():.0%} are degenerate.", ""


def _alpha_note(alpha: float) -> str:
    return "Every α above 0 degenerates." if math.isnan(alpha) else f"Read at α={alpha:+g}."
