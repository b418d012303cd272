"""The statistics behind T1 to T7, which compare models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from undertone.report.verdict import Control, Evidence, weakest
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate
from undertone.threads.analysis.metrics import SOURCE_RULES, Scoreboard, is_prompted, subsets
from undertone.threads.labelling.quality import SOURCE, control_results
from undertone.threads.names import METRICS, model_name
from undertone.threads.scheme import EVENT_OUT, IN_DOMAIN

MARGIN = 0.02
F1S = ("sentiment_f1", "shift_f1")
HELPERS = ("no_counterfactual", "no_tags", "no_invariance")


class ModelClaims:
    """`quality` is that of the labeller whose labels the models were scored on."""

    def __init__(
        self,
        graded: pd.DataFrame,
        quality: pd.DataFrame,
        baselines: Sequence[str],
        bootstrap: Bootstrap,
    ) -> None:
        self.quality, self.baselines = quality, list(baselines)
        flags = subsets(graded)
        self.boards = {
            (setting, subset): Scoreboard(rows, bootstrap)
            for subset in ("all", "deep", "prompted", "prompted_deep")
            for setting, rows in graded[flags[subset]].groupby("setting")
        }

    def evidence(self) -> Iterator[Evidence]:
        for metric in F1S:
            yield from self._lead("T1", "all", metric, [*self.baselines, "majority"])
        yield from self._lead("T2", "deep", "top1", [*self.baselines, *SOURCE_RULES])
        yield from self._smaller_drop()
        yield from self._context()
        if board := self.boards.get((EVENT_OUT, "prompted_deep")):
            models = board.graded.model
            yield from self._lead(
                "T5", "prompted_deep", "top1", list(models[is_prompted(models)].unique())
            )
        yield from self._lead("T6", "deep", "top1", ["parent_only"])
        for ablation in HELPERS:
            yield from self._lead("T7", "all", "sentiment_f1", [ablation])
            yield from self._lead("T7", "deep", "top1", [ablation])

    def _lead(
        self, claim: str, subset: str, metric: str, rivals: Sequence[str]
    ) -> Iterator[Evidence]:
        """Over the best rival. It holds only if the lead over every rival does."""
        board = self.boards.get((EVENT_OUT, subset))
        if board is None or not (rivals := [r for r in rivals if r in board.models(metric)]):
            return
        own, scores = board.score("c3t", metric), {r: board.score(r, metric) for r in rivals}
        leads = pd.DataFrame([(own - score).estimate for score in scores.values()], rivals)
        best = max(rivals, key=lambda rival: scores[rival].draws[0])
        estimate = Estimate(leads.value[best], leads.ci_low.min(), leads.ci_high[best])
        note = f"C3T has {own.draws[0]:.3f}, against {scores[best].draws[0]:.3f}."
        if metric == "top1":
            note += _by_reference(board, "reference_top1", "c3t", best) + _invalid(board, best)
        yield self._gated(
            claim, f"{METRICS[metric]}, against {model_name(best)}", metric, estimate, note
        )

    def _smaller_drop(self) -> Iterator[Evidence]:
        if (IN_DOMAIN, "all") not in self.boards:
            return
        inside, out = (self.boards[setting, "all"] for setting in (IN_DOMAIN, EVENT_OUT))
        for metric in F1S:
            best = max(self.baselines, key=lambda name: out.score(name, metric).draws[0])
            own, other = (inside.score(m, metric) - out.score(m, metric) for m in ("c3t", best))
            note = f"C3T drops by {own.draws[0]:.3f}, against {other.draws[0]:.3f}."
            subject = f"{METRICS[metric]}, against {model_name(best)}"
            yield self._gated("T3", subject, metric, (other - own).estimate, note)

    def _context(self) -> Iterator[Evidence]:
        if not (board := self.boards.get((EVENT_OUT, "prompted"))):
            return
        for name in board.graded.model[board.graded.model.str.endswith("/ancestors")].unique():
            alone = name.replace("/ancestors", "/post")
            gain = board.score(name, F1S[0]) - board.score(alone, F1S[0])
            note = _by_reference(board, "reference_sentiment_f1", name, alone).strip()
            row = self._gated(
                "T4", model_name(name.removesuffix("/ancestors")), F1S[0], gain.estimate, note
            )
            if self.quality.labeller.iloc[0] == "light":
                blind = "The light labeller reads no context, so its labels cannot reward any."
                row = replace(row, fine=Control.FAILED, note=f"{note} {blind}".strip())
            yield row

    def _gated(
        self, claim: str, subject: str, metric: str, estimate: Estimate, note: str
    ) -> Evidence:
        coarse, fine = control_results(self.quality, SOURCE if metric == "top1" else "sentiment")
        if metric == "top1":  # a choice that depends on the list's order is no source at all
            coarse, fine = weakest([coarse, fine]), Control.NOT_NEEDED
        return Evidence(claim, subject, *estimate, 0.0, MARGIN, coarse, fine, note=note)


def _by_reference(board: Scoreboard, metric: str, first: str, second: str) -> str:
    if not {first, second} <= set(board.models(metric)):
        return ""
    values = [board.score(model, metric).draws[0] for model in (first, second)]
    return (
        ""
        if pd.isna(values).any()
        else " By the reference set: {:.3f} against {:.3f}.".format(*values)
    )


def _invalid(board: Scoreboard, model: str) -> str:
    statuses = board.graded.source_status[board.graded.model == model].dropna()
    share = (statuses != "ok").mean()
    return f" Of its answers {share:.0%} are invalid, and count as wrong." if share > 0 else ""
