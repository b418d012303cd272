"""The statistics behind T1 to T7, which compare models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from undertone.papers.threads.analysis.metrics import (
    BY_REFERENCE,
    SOURCE_RULES,
    PairedScorer,
    deciding,
    is_prompted,
    subsets,
)
from undertone.papers.threads.labelling.quality import SOURCE, control_results
from undertone.papers.threads.scheme import EVENT_OUT, IN_DOMAIN
from undertone.papers.threads.variants import METRIC_NAMES, model_name
from undertone.report.verdict import Control, Evidence, Verdict, decide, weakest
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate, least
from undertone.status import Status

MARGIN = 0.02
F1S = ("sentiment_f1", "shift_f1")
T7_ABLATIONS = ("no_counterfactual", "no_tags", "no_invariance")
INACTIVE = "no_counterfactual"  # the term that it takes out adds about 0.002 to the loss
# Their competitors include always naming the parent, which poor training cannot drag down.
AGAINST_THE_PARENT = ("T2", "T6")
NO_CONTEXT = "The light labeller reads each post alone, so its labels cannot reward context."
FAILED_SOURCES = "The models were trained on sources that failed their control."


class ModelClaims:
    """The evidence for the claims that compare models, from `SCORED_PREDICTIONS`.

    The rows of `QUALITY` are for the labeller whose labels the models were trained on.
    """

    def __init__(
        self,
        scored: pd.DataFrame,
        quality: pd.DataFrame,
        baselines: Sequence[str],
        bootstrap: Bootstrap,
    ) -> None:
        self.scored, self.quality, self.bootstrap = scored, quality, bootstrap
        self.baselines, self.labeller = list(baselines), quality.labeller.iloc[0]
        self._subsets = subsets(scored)
        self._scorers: dict[tuple[str, str], PairedScorer] = {}

    def evidence(self) -> Iterator[Evidence]:
        """Yield the evidence for T1 to T7, leaving out comparisons whose models were not run."""
        for number in range(1, 8):
            yield from self.about(f"T{number}")

    def about(self, claim: str) -> Iterator[Evidence]:
        """Yield the evidence for one `claim`, with a row for each metric or model that it names."""
        match claim:
            case "T1":
                for metric in F1S:
                    yield from self._advantage(claim, metric, [*self.baselines, "majority"])
            case "T2":
                yield from self._advantage(claim, "top1", [*self.baselines, *SOURCE_RULES])
            case "T3":
                yield from self._smaller_drop()
            case "T4":
                yield from self._context()
            case "T5":
                models = self.scored.model.drop_duplicates()
                yield from self._advantage(claim, "top1", list(models[is_prompted(models)]))
            case "T6":
                yield from self._advantage(claim, "top1", ["parent_only"])
            case "T7":
                for ablation in T7_ABLATIONS:
                    for metric in ("sentiment_f1", "top1"):
                        rows = self._advantage(claim, metric, [ablation])
                        yield from map(_inactive, rows) if ablation == INACTIVE else rows

    def _scorer(self, subset: str, setting: str = EVENT_OUT) -> PairedScorer:
        if (subset, setting) not in self._scorers:
            rows = self.scored[self._subsets[subset] & (self.scored.setting == setting)]
            self._scorers[subset, setting] = PairedScorer(rows, self.bootstrap)
        return self._scorers[subset, setting]

    def _advantage(self, claim: str, metric: str, competitors: Sequence[str]) -> Iterator[Evidence]:
        """Yield C3T's lead over the best competitor, with the lowest lower bound of any lead.

        So the claim holds only if the lead over every competitor does.
        """
        scored_by, subset = deciding(metric, self.labeller)
        scorer = self._scorer(subset)
        if not (able := [name for name in scorer.models(scored_by) if name in competitors]):
            return
        own = scorer.score("c3t", scored_by)
        scores = {name: scorer.score(name, scored_by) for name in able}
        leads = pd.DataFrame([(own - score).estimate for score in scores.values()], able)
        best = max(able, key=lambda name: scores[name].draws[0])
        estimate = leads.value[best], leads.ci_low.min(), leads.ci_high[best]
        note = f"C3T has {own.draws[0]:.3f}, against {scores[best].draws[0]:.3f}."
        subject = f"{METRIC_NAMES[metric]}, against {model_name(best)}"
        row = Evidence(claim, subject, *estimate, 0.0, MARGIN, note=note)
        if metric == "top1":
            yield self._with_source_controls(_noted(row, _sources_note(scorer, best)))
        elif scored_by == metric:
            yield self._with_sentiment_controls(_noted(row, self._reference_note(metric, best)))
        else:
            # Models that were never rewarded for context cannot show that it is useless.
            remark = f"{NO_CONTEXT} The scores are the reference set's, and can show only a lead."
            yield _unable_to_fail(self._with_sentiment_controls(row), remark)

    def _smaller_drop(self) -> Iterator[Evidence]:
        inside, out = self._scorer("all", IN_DOMAIN), self._scorer("all")
        for metric in F1S if len(inside.scored) else ():
            scores = {name: out.score(name, metric) for name in ["c3t", *self.baselines]}
            best = max(self.baselines, key=lambda name: scores[name].draws[0])
            before = {name: inside.score(name, metric) for name in ("c3t", best)}
            own, other = (before[name] - scores[name] for name in ("c3t", best))
            row = Evidence(
                "T3",
                f"{METRIC_NAMES[metric]}, against {model_name(best)}",
                *(other - own).estimate,
                0.0,
                MARGIN,
                note=f"C3T drops by {own.draws[0]:.3f}, against {other.draws[0]:.3f}.",
                invalid_reason=self._why_no_drop((before["c3t"] - scores[best]).estimate),
            )
            yield self._with_sentiment_controls(row)

    def _why_no_drop(self, headroom: Estimate) -> str:
        """Say why the drops cannot be compared. A model that learnt nothing loses nothing."""
        if self.labeller == "light":
            return f"{NO_CONTEXT} The reference set is no sample of the in-domain test threads."
        if headroom.ci_high < 0:
            return "C3T has less to lose: in-domain it is below the baseline's held-out score."
        return ""

    def _context(self) -> Iterator[Evidence]:
        """Yield T4. Any more text can change a model's label bias, so it must be this thread's."""
        metric = deciding(F1S[0], self.labeller)[0]
        scorer = self._scorer("prompted" if metric == F1S[0] else "prompted_reference")
        for name in [name for name in scorer.models(metric) if name.endswith("/ancestors")]:
            model, own = name.removesuffix("/ancestors"), scorer.score(name, metric)
            alone, unrelated = f"{model}/post", f"{model}/unrelated"
            gains = [(own - scorer.score(other, metric)).estimate for other in (alone, unrelated)]
            note = (
                f"The ancestors gain {gains[0].value:+.3f} over the post alone, and "
                f"{gains[1].value:+.3f} over another thread's ancestors."
            )
            row = Evidence("T4", model_name(model), *least(*gains), 0.0, MARGIN, note=note)
            if metric == F1S[0]:
                note = self._reference_note(metric, alone, name, "prompted_reference")
                yield self._with_sentiment_controls(_noted(row, note))
            else:  # the labeller has no part in these scores, so neither have its controls
                yield _noted(row, f"{NO_CONTEXT} The scores are the reference set's.")

    def _with_sentiment_controls(self, row: Evidence) -> Evidence:
        coarse, fine = control_results(self.quality, "sentiment")
        return replace(row, coarse=coarse, fine=fine)

    def _with_source_controls(self, row: Evidence) -> Evidence:
        """Gate a score on the reference set by the control of the sources that were trained on.

        A lead over always naming the parent is real however the models were trained. The lack of
        one is then no finding, and nor is any difference from another poor attributor.
        """
        # A choice that depends on the list's order is no source at all, so both controls count.
        trained_on = weakest(control_results(self.quality, SOURCE))
        if trained_on == Control.FAILED:
            row = _noted(row, FAILED_SOURCES)
        if row.claim_id in AGAINST_THE_PARENT:
            return replace(row, fine=trained_on)
        return replace(row, coarse=trained_on)

    def _reference_note(
        self, metric: str, other: str, model: str = "c3t", subset: str = "reference"
    ) -> str:
        scorer, metric = self._scorer(subset), BY_REFERENCE + metric
        if not {model, other} <= set(scorer.models(metric)):
            return ""
        lead = (scorer.score(model, metric) - scorer.score(other, metric)).estimate
        words = "By the reference set the difference is {:+.3f} [{:+.3f}, {:+.3f}]."
        return "" if pd.isna(lead.value) else words.format(*lead)


def _noted(row: Evidence, remark: str) -> Evidence:
    return replace(row, note=f"{row.note} {remark}".strip())


def _unable_to_fail(row: Evidence, why: str) -> Evidence:
    fails = decide(row)[0] == Verdict.FAILS
    return replace(row, invalid_reason=why) if fails else _noted(row, why)


def _inactive(row: Evidence) -> Evidence:
    remark = "The counterfactual term is nearly inactive, so a null says nothing of the paper's."
    return _unable_to_fail(row, remark)


def _sources_note(scorer: PairedScorer, competitor: str) -> str:
    rows = scorer.scored[scorer.scored.model == competitor]
    replies, invalid = rows.drop_duplicates("post_id"), rows.source_status.dropna() != Status.OK
    note = (
        f"The scores are weighted, on the reference set's {len(replies)} deep replies, of which "
        f"{(replies.hops_reference > 1).sum()} have a source that is not the parent."
    )
    if invalid.any():
        note += (
            f" Of the competitor's answers {invalid.mean():.0%} are invalid, and count as wrong."
        )
    return note
