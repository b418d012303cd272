"""The statistics behind T1 to T7, which compare models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from undertone.report.verdict import Control, Evidence, weakest
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate
from undertone.threads.analysis.metrics import SOURCE_RULES, PairedScorer, is_prompted, subsets
from undertone.threads.labelling.quality import SOURCE, control_results
from undertone.threads.names import METRICS, model_name
from undertone.threads.scheme import EVENT_OUT, IN_DOMAIN

MARGIN = 0.02
F1S = ("sentiment_f1", "shift_f1")
T7_ABLATIONS = ("no_counterfactual", "no_tags", "no_invariance")


class ModelClaims:
    """The evidence for the claims that compare models.

    Args:
        scored: The rows of `SCORED_PREDICTIONS`.
        quality: The rows of `QUALITY` for the labeller whose labels the models were scored on.
        baselines: The trained baselines' names.
        bootstrap: Resamples threads.
    """

    def __init__(
        self,
        scored: pd.DataFrame,
        quality: pd.DataFrame,
        baselines: Sequence[str],
        bootstrap: Bootstrap,
    ) -> None:
        self.quality, self.baselines = quality, list(baselines)
        flags = subsets(scored)
        self.scorers = {
            (setting, subset): PairedScorer(rows, bootstrap)
            for subset in ("all", "deep", "prompted", "prompted_deep")
            for setting, rows in scored[flags[subset]].groupby("setting")
        }

    def evidence(self) -> Iterator[Evidence]:
        """Yield the evidence for T1 to T7, leaving out comparisons whose models were not run."""
        for metric in F1S:
            yield from self._advantage("T1", "all", metric, [*self.baselines, "majority"])
        yield from self._advantage("T2", "deep", "top1", [*self.baselines, *SOURCE_RULES])
        yield from self._smaller_drop()
        yield from self._context()
        if scorer := self.scorers.get((EVENT_OUT, "prompted_deep")):
            models = scorer.scored.model
            yield from self._advantage(
                "T5", "prompted_deep", "top1", list(models[is_prompted(models)].unique())
            )
        yield from self._advantage("T6", "deep", "top1", ["parent_only"])
        for ablation in T7_ABLATIONS:
            yield from self._advantage("T7", "all", "sentiment_f1", [ablation])
            yield from self._advantage("T7", "deep", "top1", [ablation])

    def _advantage(
        self, claim: str, subset: str, metric: str, competitors: Sequence[str]
    ) -> Iterator[Evidence]:
        """Yield C3T's lead over the best competitor, with the lowest lower bound of any lead.

        So the claim holds only if the lead over every competitor does.
        """
        scorer = self.scorers.get((EVENT_OUT, subset))
        if scorer is None or not (
            competitors := [r for r in competitors if r in scorer.models(metric)]
        ):
            return
        own, scores = scorer.score("c3t", metric), {r: scorer.score(r, metric) for r in competitors}
        advantages = pd.DataFrame(
            [(own - score).estimate for score in scores.values()], competitors
        )
        best = max(competitors, key=lambda name: scores[name].draws[0])
        estimate = Estimate(
            advantages.value[best], advantages.ci_low.min(), advantages.ci_high[best]
        )
        note = f"C3T has {own.draws[0]:.3f}, against {scores[best].draws[0]:.3f}."
        if metric == "top1":
            note += _by_reference(scorer, "reference_top1", "c3t", best) + _invalid(scorer, best)
        yield self._with_controls(
            claim, f"{METRICS[metric]}, against {model_name(best)}", metric, estimate, note
        )

    def _smaller_drop(self) -> Iterator[Evidence]:
        if (IN_DOMAIN, "all") not in self.scorers:
            return
        inside, out = (self.scorers[setting, "all"] for setting in (IN_DOMAIN, EVENT_OUT))
        for metric in F1S:
            best = max(self.baselines, key=lambda name: out.score(name, metric).draws[0])
            own, other = (inside.score(m, metric) - out.score(m, metric) for m in ("c3t", best))
            note = f"C3T drops by {own.draws[0]:.3f}, against {other.draws[0]:.3f}."
            subject = f"{METRICS[metric]}, against {model_name(best)}"
            yield self._with_controls("T3", subject, metric, (other - own).estimate, note)

    def _context(self) -> Iterator[Evidence]:
        if not (scorer := self.scorers.get((EVENT_OUT, "prompted"))):
            return
        for name in scorer.scored.model[scorer.scored.model.str.endswith("/ancestors")].unique():
            alone = name.replace("/ancestors", "/post")
            gain = scorer.score(name, F1S[0]) - scorer.score(alone, F1S[0])
            note = _by_reference(scorer, "reference_sentiment_f1", name, alone).strip()
            row = self._with_controls(
                "T4", model_name(name.removesuffix("/ancestors")), F1S[0], gain.estimate, note
            )
            if self.quality.labeller.iloc[0] == "light":
                caveat = "The light labeller reads no context, so its labels cannot reward any."
                row = replace(row, fine=Control.FAILED, note=f"{note} {caveat}".strip())
            yield row

    def _with_controls(
        self, claim: str, subject: str, metric: str, estimate: Estimate, note: str
    ) -> Evidence:
        coarse, fine = control_results(self.quality, SOURCE if metric == "top1" else "sentiment")
        if metric == "top1":  # a choice that depends on the list's order is no source at all
            coarse, fine = weakest([coarse, fine]), Control.NOT_NEEDED
        return Evidence(claim, subject, *estimate, 0.0, MARGIN, coarse, fine, note=note)


def _by_reference(scorer: PairedScorer, metric: str, first: str, second: str) -> str:
    if not {first, second} <= set(scorer.models(metric)):
        return ""
    values = [scorer.score(model, metric).draws[0] for model in (first, second)]
    return (
        ""
        if pd.isna(values).any()
        else " By the reference set: {:.3f} against {:.3f}.".format(*values)
    )


def _invalid(scorer: PairedScorer, model: str) -> str:
    statuses = scorer.scored.source_status[scorer.scored.model == model].dropna()
    share = (statuses != "ok").mean()
    return f" Of its answers {share:.0%} are invalid, and count as wrong." if share > 0 else ""
