"""The statistics behind T8 to T10, which are about effects."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.report.verdict import Control, ControlResults, Evidence, weakest
from undertone.stats.estimate import Estimate
from undertone.threads.causal.effects import PostEffects
from undertone.threads.labelling.quality import control_results
from undertone.threads.scheme import PLACEBO

MARGIN = 0.02
DIRECTED = {
    "denial": ("T8", -1),
    "evidence": ("T8", -1),
    "authority": ("T8", -1),
    "toxicity": ("T9", 1),
}
BY_EVENT = ("question", "sarcasm")
PLACEBO_SHARE = 0.2  # of the smallest planted effect
KEPT_SHARE = 0.5  # of each planted effect, where the text reveals the labels


def planted_control_results(planted: pd.DataFrame) -> ControlResults:
    """Decide whether C3T passed its controls on the planted effects.

    Args:
        planted: The rows of `PLANTED_RESULTS`.

    Returns:
        The coarse control passes if C3T finds every sign, and only a small placebo effect, where
        the text hides the labels. The fine one passes if, where the text reveals them as real text
        does, enough of each effect is left for a null result to mean something.
    """
    hidden, revealing = (
        planted[(planted.world == world) & (planted.estimator == "c3t")]
        .set_index("tag")
        .drop("source")
        for world in ("hidden", "revealing")
    )
    found, kept = (rows.drop(PLACEBO).eval("value / truth") for rows in (hidden, revealing))
    floor = PLACEBO_SHARE * hidden.truth.drop(PLACEBO).abs().min()
    coarse = (found > 0).all() and abs(hidden.value[PLACEBO]) < floor
    results = {True: Control.PASSED, False: Control.FAILED}
    return ControlResults(results[bool(coarse)], results[bool((kept >= KEPT_SHARE).all())])


@dataclass(frozen=True)
class EffectClaims:
    """The evidence for the claims about effects.

    Attributes:
        effects: C3T's effect at each post, at one k.
        averages: The rows of `EFFECTS` at that k.
        quality: One labeller's rows of `QUALITY`.
        planted: The rows of `PLANTED_RESULTS`.
    """

    effects: PostEffects
    averages: pd.DataFrame
    quality: pd.DataFrame
    planted: pd.DataFrame

    def evidence(self) -> Iterator[Evidence]:
        """Yield the evidence for each tag of T8, T9 and T10."""
        test = self.effects.posts.split == "test"
        for tag, (claim, sign) in DIRECTED.items():
            yield self._with_controls(claim, tag, self.effects.beyond_placebo(tag, sign, test))
        for tag in BY_EVENT:
            yield self._with_controls("T10", tag, self.effects.spread(tag))

    def _with_controls(self, claim: str, tag: str, estimate: Estimate) -> Evidence:
        controls = {
            f"the {tag} labels": control_results(self.quality, tag),
            "the sentiment labels": control_results(self.quality, "sentiment"),
            "C3T on planted effects": planted_control_results(self.planted),
        }
        coarse, fine = map(weakest, zip(*controls.values(), strict=True))
        failed = [name for name, results in controls.items() if Control.FAILED in results]
        note = self._comparison_note(tag) + (
            f" A control failed for: {', '.join(failed)}." if failed else ""
        )
        return Evidence(claim, tag, *estimate, 0.0, MARGIN, coarse, fine, note=note.strip())

    def _comparison_note(self, tag: str) -> str:
        rows, sentences = self.averages[self.averages.tag == tag].dropna(subset="ate"), []
        for row in rows.query("estimator == 'aipw' and subgroup == 'all'").itertuples():
            sentences.append(f"AIPW gives {row.ate:+.3f} [{row.ci_low:+.3f}, {row.ci_high:+.3f}].")
        for estimator, name in {"c3t": "C3T", "aipw": "AIPW"}.items():
            events = rows[(rows.estimator == estimator) & rows.subgroup.str.startswith("event=")]
            signs = events.subgroup.str.removeprefix("event=") + np.where(
                events.ate > 0, " +", " −"
            )
            if len(events):
                sentences.append(f"{name} by event: {', '.join(signs)}.")
        return " ".join(sentences)
