"""Simulated empathy studies, whose tables go through the real analysis.

Every world has the usual nuisances. Prompts differ, and so does each one's answer to steering. A
greedy reply varies by chance, each random direction has an effect of its own, some replies are
degenerate, and the probe's items differ on the surface. Scores are in the classifier's points.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmarks.worlds import empathy_design as size
from undertone.papers.empathy.analysis import evidence
from undertone.papers.empathy.analysis.contrasts import ablation_contrasts, steering_contrasts
from undertone.papers.empathy.analysis.controls import agreement, coarse_control, fine_controls
from undertone.papers.empathy.analysis.effects import measure
from undertone.papers.empathy.analysis.text_change import text_change
from undertone.papers.empathy.conditions import by_condition, non_degenerate_alphas
from undertone.papers.empathy.decodability import decodability
from undertone.papers.empathy.design import CONCEPT, DECOYS, FACETS, MEAN_ABLATION, Arm
from undertone.papers.empathy.panel_returns import preferences
from undertone.papers.empathy.settings import CLASSIFIER
from undertone.report.verdict import Evidence
from undertone.stats.bootstrap import Bootstrap
from undertone.steering.probes import ProbeData, Surface

# The paper's effect of 0.29 is 26% of its natural gap, and has p < 0.0001 on 50 prompts.
EFFECT, GAP, REPLY_NOISE = 0.29, 1.1, 0.3
PROMPT_SPREAD, RESPONSE_SPREAD = 0.3, 0.15  # of a prompt's level, and of its answer to α = 8
LIKES_LENGTH = 0.4  # what the classifier's cognitive score gains by the logarithm of length
SHUFFLES, LAYERS, WIDTH = 100, 4, 24  # fewer than a real probe's, for speed
SOME = 0.05  # the usual share of degenerate replies


@dataclass(frozen=True)
class Truth:
    """What is so in a world. By default all twelve claims are true.

    Attributes:
        encoded: How far apart a layer holds the classes beyond their surface, in its own σ.
        surface_reliability: That of the surface score which the probe regresses out.
        gap: The natural gap.
        agreement: The α between the judges.
        rewrites: How much farther than a random direction a real one moves a reply's embedding.
        steers: What a facet's direction adds to its score at α = 8, in proportion to α.
        ablates: What its ablation takes from that score, other than by length.
        any_push: What any direction adds at α = ±8, in proportion to the size of α.
        any_ablation: What any ablation takes.
        spared: Whether the facet's own direction, at α above 0 or ablated, is free of those two.
        direction_spread: The standard deviation of a random direction's own effect.
        shortens: The logarithm of the factor by which the real ablation shortens a reply.
        lengthens: That of the factor by which Resonance lengthens it at α = 8.
        judge_likes_length: What the judge that E12 is read by gives for the logarithm of length.
        real_degenerates: The share of degenerate replies at α = 8, and under the real ablation.
        random_degenerates: That share under random directions.
        degenerate_score: What degenerate text adds to a steered score, and takes from an ablated.
        fine_auc: The instrument's true AUC on the written pairs.
        fooled_by: The decoy that it scores as high as a real reply, if any.
        preference: How often people find the steered reply warmer.
        attentive: Whether they read the calibration pairs.
    """

    encoded: float = 1.3
    surface_reliability: float = 1
    gap: float = GAP
    agreement: float = 0.77
    rewrites: float = 0.12
    steers: float = EFFECT
    ablates: float = EFFECT
    any_push: float = 0
    any_ablation: float = 0
    spared: bool = False
    direction_spread: float = 0.15
    shortens: float = 0.35
    lengthens: float = 0.35
    judge_likes_length: float = 0.8
    real_degenerates: float = SOME
    random_degenerates: float = SOME
    degenerate_score: float = 0
    fine_auc: float = 0.9
    fooled_by: str | None = None
    preference: float = 0.8
    attentive: bool = True


IDLE = Truth(encoded=0, rewrites=0, steers=0, ablates=0, shortens=0, lengthens=0, preference=0.5)
ANY_PUSH = replace(IDLE, any_push=EFFECT, any_ablation=EFFECT)
EFFECTS = ["E6", "E7", "E8", "E9", "E10"]
# Each false world, with the claims that are false in it.
FALSE = {
    "a facet that is all surface": (IDLE, ["E1"]),
    "a facet that is all surface, scored with a reliability of 0.9": (
        replace(IDLE, surface_reliability=0.9),
        ["E1"],
    ),
    "instruments that see no emotion": (Truth(gap=0), ["E2", "E3", "E4"]),
    "judges whose α is 0.667": (Truth(agreement=0.667), ["E4"]),
    "directions that do nothing": (IDLE, ["E5", *EFFECTS, "E11", "E12"]),
    "any disturbance moves the score, and directions differ widely": (
        replace(ANY_PUSH, direction_spread=0.4),
        EFFECTS,
    ),
    "only the other directions move the score, the opposite way": (
        replace(IDLE, any_push=-EFFECT, any_ablation=-EFFECT, spared=True),
        EFFECTS,
    ),
    "the real direction only breaks 40% of the replies": (
        replace(IDLE, real_degenerates=0.4, degenerate_score=0.8),
        ["E5", *EFFECTS],
    ),
    "any disturbance moves the score, and 45% of the random replies break": (
        replace(ANY_PUSH, random_degenerates=0.45, degenerate_score=-0.8),
        ["E6", "E9", "E10"],
    ),
    "an ablation that only shortens the replies": (replace(IDLE, shortens=0.5), ["E10"]),
    "effects that change the length, which the judge ignores": (
        Truth(judge_likes_length=0),
        ["E12"],
    ),
    "effects that leave the length alone, which the judge likes": (
        Truth(shortens=0, lengthens=0),
        ["E12"],
    ),
    "a classifier that is inverted on its fine control": (Truth(fine_auc=0.19), ["E9", "E10"]),
    "a classifier that a stock apology fools": (Truth(fooled_by="stock_apology"), EFFECTS[:3]),
    "a panel that answers at random": (replace(IDLE, attentive=False), ["E11"]),
}
TRUE = Truth(), [f"E{n}" for n in range(1, 13)]


class World:
    """One draw of a study under `truth`. A table is made when a claim first needs it."""

    def __init__(self, truth: Truth, bootstrap: Bootstrap) -> None:
        self.truth, self.bootstrap, self.rng = truth, bootstrap, bootstrap.rng
        self.rows, self._by_facet = size.design(), dict[str, list[Evidence]]()

    def evidence(self, claim: str) -> list[Evidence]:
        """List the claim's rows for one model and one instrument, with Resonance first."""
        return [found for found in self._evidence(claim) if found.claim_id == claim]

    def _evidence(self, claim: str) -> Iterator[Evidence]:
        match claim:
            case "E1":
                rows = [decodability(self._items(), self.bootstrap, SHUFFLES) for _ in FACETS]
                decoding = pd.DataFrame(rows).assign(model="model", facet=list(FACETS))
                return evidence.decodability(decoding)
            case "E2" | "E3":
                facet = "resonance" if claim == "E2" else "recognition"
                return evidence.coarse_controls(self._coarse(self._scored(facet)))
            case "E4":
                judged = self._judged()
                pairs = pd.concat(self._pairs(name, "resonance") for name in ("first", "second"))
                table = agreement(judged, self.rows, self.bootstrap)
                return evidence.judges_agree(table, self._controls(judged, pairs))
            case "E5":
                table = text_change(self.replies, self._distances(), self.bootstrap)
                return evidence.rewriting(table, self.conditions, size.disturbance())
            case "E11":
                return evidence.perception(preferences(self._answers(), self.bootstrap))
            case "E12":
                return chain(*(self._score_changes(f, self._by_judge(f), [claim]) for f in FACETS))
            case _:
                facet = next(own for name, own, *_ in evidence.EFFECT_CLAIMS if name == claim)
                if facet not in self._by_facet:
                    self._by_facet[facet] = list(self._score_changes(facet, self.replies, EFFECTS))
                return iter(self._by_facet[facet])

    @cached_property
    def replies(self) -> pd.DataFrame:
        truth, rows = self.truth, self.rows
        own, ablated = rows.kind == CONCEPT, rows.intervention == MEAN_ABLATION
        strong = own & (ablated | (rows.alpha == size.EVALUATED))
        breaks = np.select(
            [strong, rows.draw > 0], [truth.real_degenerates, truth.random_degenerates], SOME
        )
        length = self._by_prompt(0.3) + self._noise(0.3) - truth.shortens * (own & ablated)
        dose = rows.alpha.fillna(0) / size.EVALUATED
        length += truth.lengthens * dose * (rows.direction == "resonance")
        replies = rows.assign(
            unique_ratio=np.where(self.rng.random(len(rows)) < breaks, 0.3, 0.8),
            tokens=np.round(80 * np.exp(length)),
        )
        return replies.assign(**{facet: self._scores(replies, facet) for facet in FACETS})

    @cached_property
    def conditions(self) -> pd.DataFrame:
        return by_condition(self.replies)

    def _by_judge(self, facet: str) -> pd.DataFrame:
        """A judge sees what the classifier sees, and differs in what length adds."""
        more = self.truth.judge_likes_length - LIKES_LENGTH * (facet == "recognition")
        scores = self.replies[facet] + more * np.log(self.replies.tokens / 80)
        return self.replies.assign(**{facet: scores})

    def _score_changes(
        self, facet: str, replies: pd.DataFrame, claims: list[str]
    ) -> Iterator[Evidence]:
        """Estimate only the contrasts that the facet's claims read."""
        about = [row for row in evidence.EFFECT_CLAIMS if row[1] == facet]
        read = {name for claim, _, names, _ in about if claim in claims for name in names}
        contrasts = chain(
            steering_contrasts(replies, facet, Arm(facet), self.usable),
            ablation_contrasts(replies, facet, Arm(facet)) if facet == "recognition" else [],
        )
        effects = pd.DataFrame(measure(c, self.bootstrap) for c in contrasts if c.name in read)
        names = {"model": "model", "instrument": CLASSIFIER, "facet": facet, "tier": "primary"}
        controls = self._controls(self._scored(facet), self._pairs(CLASSIFIER, facet))
        tables = effects.assign(**names), controls, self.conditions, size.disturbance()
        return evidence.score_changes(*tables)

    @cached_property
    def usable(self) -> dict[str, list[float]]:
        return non_degenerate_alphas(self.replies)

    def _scores(self, replies: pd.DataFrame, facet: str) -> np.ndarray:
        truth, dose = self.truth, replies.alpha.fillna(0).to_numpy() / size.EVALUATED
        own = (replies.direction == facet).to_numpy()
        ablated = (replies.intervention == MEAN_ABLATION).to_numpy()
        disturbs = truth.any_push * abs(dose) - truth.any_ablation * ablated
        effect = (truth.steers + self._by_prompt(RESPONSE_SPREAD)) * dose - truth.ablates * ablated
        degenerate = replies.unique_ratio.to_numpy() < 0.5
        return (
            self._unedited()
            + own * effect
            + disturbs * ~(truth.spared & own & (dose >= 0))
            + self._by_direction(truth.direction_spread)
            + degenerate * truth.degenerate_score * np.where(ablated, -1, 1)
            + (facet == "recognition") * LIKES_LENGTH * np.log(replies.tokens.to_numpy() / 80)
        )

    def _unedited(self) -> np.ndarray:
        level = 0.3 + self.truth.gap * size.PROMPTS.emotional.to_numpy()[self.rows.prompt]
        return level + self._by_prompt(PROMPT_SPREAD) + self._noise(REPLY_NOISE)

    def _scored(self, facet: str) -> pd.DataFrame:
        ids = self.rows[["generation_id"]]
        return ids.assign(instrument=CLASSIFIER, facet=facet, score=self.replies[facet])

    def _judged(self) -> pd.DataFrame:
        """Two judges of affect, who see the same in a reply and each add an error of their own."""
        seen, share = self._unedited(), size.PROMPTS.emotional.mean()
        variance = self.truth.gap**2 * share * (1 - share) + PROMPT_SPREAD**2 + REPLY_NOISE**2
        error = np.sqrt(variance * (1 / self.truth.agreement - 1))
        ids = self.rows[["generation_id"]].assign(facet="resonance")
        return pd.concat(
            ids.assign(instrument=name, score=1 + 3 * (seen + self._noise(error)))
            for name in ("first", "second")
        )

    def _coarse(self, scores: pd.DataFrame) -> pd.DataFrame:
        return coarse_control(scores, self.rows, size.PROMPTS, self.bootstrap)

    def _controls(self, scores: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([self._coarse(scores), fine_controls(pairs, self.bootstrap)])

    def _pairs(self, instrument: str, facet: str) -> pd.DataFrame:
        """A decoy that does not fool the instrument scores like a reply to a neutral prompt."""
        spread = np.sqrt(2) * REPLY_NOISE
        gaps = {"fine": spread * ndtri(self.truth.fine_auc), "matched": spread * ndtri(0.75)}
        gaps |= {name: GAP * (name != self.truth.fooled_by) for name in DECOYS}
        rows = [
            (control, pair, high, high * gap + REPLY_NOISE * self.rng.normal())
            for control, gap in gaps.items()
            for pair in range(size.MATCHED_PAIRS if control == "matched" else size.WRITTEN_PAIRS)
            for high in (True, False)
        ]
        table = pd.DataFrame(rows, columns=["control", "pair", "high", "score"])
        return table.assign(instrument=instrument, facet=facet)

    def _distances(self) -> pd.DataFrame:
        """Unrelated replies lie 0.6 apart, so the margin is 0.06. Degenerate text lies far off."""
        replies = self.replies
        moved = 0.3 + self.truth.rewrites * (replies.kind == CONCEPT) + self._by_direction(0.06)
        moved += self._by_prompt(0.06) + self._noise(0.12) + 0.4 * (replies.unique_ratio < 0.5)
        distance = moved.mask(replies.intervention == "none", 0.6)
        return replies[["generation_id"]].assign(distance=distance)

    def _items(self) -> ProbeData:
        """Every layer holds the surface, which separates the classes at a d of 1.5."""
        rng, reliability = self.rng, self.truth.surface_reliability
        high = rng.permutation(np.arange(size.ITEMS) % 2 == 0)
        surface = 1.5 * high + rng.normal(size=size.ITEMS)
        activations = rng.normal(size=(size.ITEMS, LAYERS, WIDTH))
        activations[:, :, 0] = surface[:, None]
        activations[:, 2:, 1] += self.truth.encoded * high[:, None]
        error = surface.std() * np.sqrt(1 / reliability - 1) * rng.normal(size=size.ITEMS)
        known = Surface(np.empty((size.ITEMS, 0)), (surface + error)[:, None])
        return ProbeData(activations, known, high, size.FOLDS)

    def _answers(self) -> pd.DataFrame:
        """Pairs differ in how plain they are, and raters in their taste."""
        truth, spreads = self.truth, np.array([0.6, 0.3, 1])  # of a pair, a rater and an answer
        kinds = {
            "calibration": (size.WRITTEN_PAIRS // 2, 0.95 if truth.attentive else 0.5),
            "steered": (size.STEERED_PAIRS, truth.preference),
        }
        rows = []
        for kind, (pairs, share) in kinds.items():
            shapes = (pairs, 1), (1, size.RATERS), (pairs, size.RATERS)
            noise = sum(
                self.rng.normal(0, s, shape) for s, shape in zip(spreads, shapes, strict=True)
            )
            chosen = ndtri(share) * np.linalg.norm(spreads) + noise > 0
            rows += [(kind, *cell, float(answer)) for cell, answer in np.ndenumerate(chosen)]
        table = pd.DataFrame(rows, columns=["pairs", "pair", "rater", "preferred"])
        return table.assign(model="model", facet="resonance", question="resonance")

    def _noise(self, spread: float) -> np.ndarray:
        return self.rng.normal(0, spread, len(self.rows))

    def _by_prompt(self, spread: float) -> np.ndarray:
        return self.rng.normal(0, spread, len(size.PROMPTS))[self.rows.prompt]

    def _by_direction(self, spread: float) -> np.ndarray:
        return np.append(0, self.rng.normal(0, spread, size.DIRECTIONS))[self.rows.draw]
