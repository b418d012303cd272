"""The statistics behind T8 to T10, which are about effects.

Each value is the forecasting C3T's. Its own interval allows for test threads and seeds. But every
seed learns the same chance patterns from the same training threads, and then repeats them at every
test post. The estimates from the labels do allow for that chance, so a claim's interval is widened
to cover theirs: a claim holds, or fails, only if the model and the labels agree.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.papers.threads.causal.effects import PostEffects
from undertone.papers.threads.causal.simulator import PLANTED, SMALL
from undertone.papers.threads.labelling.quality import control_results
from undertone.papers.threads.scheme import PLACEBO
from undertone.papers.threads.variants import FORECASTER
from undertone.questions.moves.estimators import ALL, NEGATIVE_CONTROL
from undertone.report.verdict import Control, ControlResults, Evidence, weakest
from undertone.stats.estimate import UNKNOWN, Estimate, signed
from undertone.stats.repeats import true_spread

MARGIN = 0.02
DIRECTED = {
    "denial": ("T8", -1),
    "evidence": ("T8", -1),
    "authority": ("T8", -1),
    "toxicity": ("T9", 1),
}
BY_EVENT = ("question", "sarcasm")
PLACEBO_SHARE = 0.2  # of the smallest of the large planted effects
KEPT_SHARE, SMALL_KEPT_SHARE = 0.7, 0.5  # of each large planted effect, and of the small one
RESULTS = {True: Control.PASSED, False: Control.FAILED}


def planted_control_results(planted: pd.DataFrame) -> ControlResults:
    """Judge the forecasting C3T on planted effects, where the text shows labels as real text does.

    The coarse control passes if it finds the sign of every large effect, and only a small placebo
    effect. The fine one passes if it keeps 70% of each large effect and half of the small one,
    whose interval must also lie above the size of the placebo's.
    """
    own = (planted.world == "revealing") & (planted.estimator == FORECASTER)
    rows = planted[own].set_index("tag")
    large, placebo = rows.loc[list(PLANTED)], abs(rows.value[PLACEBO])
    kept = large.value / large.truth
    coarse = (kept > 0).all() and placebo < PLACEBO_SHARE * large.truth.abs().min()
    small = rows.loc[SMALL]
    finds_small = small.value >= SMALL_KEPT_SHARE * small.truth and small.ci_low > placebo
    fine = (kept >= KEPT_SHARE).all() and finds_small
    return ControlResults(RESULTS[bool(coarse)], RESULTS[bool(fine)])


@dataclass(frozen=True)
class EffectClaims:
    """The evidence for the claims about effects.

    Attributes:
        effects: The forecasting C3T's effect at each post, at one k.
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
        yield from map(self.directed, DIRECTED)
        yield from map(self.by_event, BY_EVENT)

    def directed(self, tag: str) -> Evidence:
        """Weigh the claim, T8 or T9, that a tag lowers later negativity, or raises it.

        Confounding that is too weak to fail the negative control can still carry an estimate past
        0. So the interval also covers the doubly robust estimate less the negative control's.
        """
        claim, sign = DIRECTED[tag]
        modelled = self.effects.beyond_placebo(tag, sign, self.effects.posts.split == "test")
        later, earlier = (self._estimate(tag, name) for name in ("aipw", NEGATIVE_CONTROL))
        observed = (signed(estimate, sign) for estimate in (later, _minus(later, earlier)))
        control = Control.NOT_RUN
        if not math.isnan(earlier.value):
            control = RESULTS[earlier.ci_low <= 0 <= earlier.ci_high]
        paper = self._estimate(tag, "c3t", split="test")
        note = _say("Beyond the placebo, in the claimed direction, the forecast gives", modelled)
        note += _say("The effect by the paper's C3T is", paper) + _say("By AIPW it is", later)
        note += _say("On earlier posts, where it must be 0, it is", earlier)
        confounding = {"confounding, by the effect on earlier posts": control}
        return self._with_controls(claim, tag, _covering(modelled, *observed), note, confounding)

    def by_event(self, tag: str) -> Evidence:
        """Weigh the claim T10, that a tag acts differently in the held-out events."""
        modelled, events = self.effects.spread(tag), self.effects.posts.event.unique()
        observed = true_spread([self._estimate(tag, "aipw", f"event={event}") for event in events])
        note = _say("The forecast's spread is", modelled) + _say("AIPW's is", observed)
        return self._with_controls("T10", tag, _covering(modelled, observed), note, {})

    def _estimate(
        self, tag: str, estimator: str, subgroup: str = ALL, split: str = ALL
    ) -> Estimate:
        key = {"tag": tag, "estimator": estimator, "subgroup": subgroup, "split": split}
        rows = self.averages[(self.averages[list(key)] == pd.Series(key)).all(axis=1)]
        values = rows[["ate", "ci_low", "ci_high"]].to_numpy(float)
        return Estimate(*values[0].tolist()) if len(values) else UNKNOWN

    def _with_controls(
        self, claim: str, tag: str, estimate: Estimate, note: str, further: dict[str, Control]
    ) -> Evidence:
        controls = {
            f"the {tag} labels": control_results(self.quality, tag),
            "the sentiment labels": control_results(self.quality, "sentiment"),
            "the forecasting C3T on planted effects": planted_control_results(self.planted),
        } | {name: ControlResults(result, Control.NOT_NEEDED) for name, result in further.items()}
        coarse, fine = map(weakest, zip(*controls.values(), strict=True))
        note += self._signs_by_event(tag)
        for result in (Control.FAILED, Control.NOT_RUN):
            if names := [name for name, results in controls.items() if result in results]:
                verb = "failed" if result == Control.FAILED else "was not run"
                note += f" A control {verb} for: {'; '.join(names)}."
        return Evidence(claim, tag, *estimate, 0.0, MARGIN, coarse, fine, note=note.strip())

    def _signs_by_event(self, tag: str) -> str:
        rows, note = self.averages[self.averages.tag == tag].dropna(subset="ate"), ""
        for estimator, name in {FORECASTER: "The forecast", "aipw": "AIPW"}.items():
            events = rows[(rows.estimator == estimator) & rows.subgroup.str.startswith("event=")]
            signs = events.subgroup.str.removeprefix("event=") + np.where(
                events.ate > 0, " +", " −"
            )
            if len(events):
                note += f" {name} by event: {', '.join(signs)}."
        return note


def _covering(first: Estimate, *others: Estimate) -> Estimate:
    """Return the first value, in an interval that covers all. If one is missing, there is none."""
    _, lows, highs = np.array([first, *others]).T
    return Estimate(first.value, float(lows.min()), float(highs.max()))


def _minus(first: Estimate, second: Estimate) -> Estimate:
    """Subtract as if independent, which is cautious, since a thread's mood moves both one way."""
    value = first.value - second.value
    down = math.hypot(first.value - first.ci_low, second.ci_high - second.value)
    up = math.hypot(first.ci_high - first.value, second.value - second.ci_low)
    return Estimate(value, value - down, value + up)


def _say(opening: str, estimate: Estimate) -> str:
    if math.isnan(estimate.ci_low):
        return ""
    return " {} {:+.3f} [{:+.3f}, {:+.3f}].".format(opening, *estimate)
