"""From planted predictions, through every table and figure, to the verdicts."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from support.stances import outcomes, three_regimes

from undertone.inputs.items.stance import DIMENSIONS
from undertone.papers.stance.analysis.changes import (
    CHANGES,
    METHODS_SUMMARY,
    MethodComparison,
    summarise_methods,
)
from undertone.papers.stance.analysis.errors import (
    ABSTENTION,
    CONTRASTS,
    ERRORS,
    abstention,
    errors_by_regime,
    regime_contrasts,
)
from undertone.papers.stance.analysis.evidence import SiciEvidence, trade_off
from undertone.papers.stance.analysis.fits import FITS, fit_each_group
from undertone.papers.stance.analysis.outcomes import METRICS, performance
from undertone.papers.stance.analysis.proxies import PROXIES, compare_proxies
from undertone.papers.stance.analysis.regimes import ITEM_REGIMES, assign_regimes, with_regimes
from undertone.papers.stance.figures import (
    corpora,
    dimensions,
    errors,
    interventions,
    proxies,
    regimes,
)
from undertone.report.verdict import decide
from undertone.stats.bootstrap import Bootstrap


def stored(table, frame):
    return table.to_arrow(frame).to_pandas()


class Study:
    """Two models with the same answers, and methods that move some answers to or from none."""

    def __init__(self, shown, predicted, sici, cure=False, draws=40):
        self.bootstrap = bootstrap = Bootstrap(rng := np.random.default_rng(0), draws)
        self.outcomes = base = pd.concat(
            [outcomes(shown, predicted, sici, model) for model in "ab"], ignore_index=True
        )
        self.ratings = shown[["item_id"]].assign(rater="r", sici=sici)
        self.regimes = stored(ITEM_REGIMES, assign_regimes(shown, self.ratings))
        self.fits = stored(FITS, fit_each_group(base, bootstrap))
        compared = compare_proxies(base, shown, self.ratings, "r", bootstrap)
        self.proxies = stored(PROXIES, compared)
        placed = with_regimes(base, self.regimes)
        self.errors = stored(ERRORS, errors_by_regime(placed, bootstrap))
        self.abstention = stored(ABSTENTION, abstention(placed, bootstrap))
        self.contrasts = stored(CONTRASTS, regime_contrasts(placed, bootstrap))
        # These answers are no better than guessing, which would block every verdict.
        self.metrics = stored(METRICS, performance(base, bootstrap)).assign(guessing=0)
        answers = {
            f"shy_{share}": np.where(rng.random(len(shown)) < share, "none", predicted)
            for share in (0.1, 0.3, 0.6)
        } | ({"cure": shown.label} if cure else {})
        tried = [outcomes(shown, labels, sici, "a", name) for name, labels in answers.items()]
        comparison = MethodComparison(
            with_regimes(pd.concat([base, *tried]), self.regimes), bootstrap
        )
        self.changes = stored(CHANGES, comparison.table())
        self.summary = stored(METHODS_SUMMARY, summarise_methods(comparison))

    def controls(self, index="passed", others="passed"):
        results = [index] + [others] * len(DIMENSIONS)
        return pd.DataFrame({"rater": "r", "dimension": ["sici", *DIMENSIONS], "result": results})

    def evidence(self, **results):
        index = SiciEvidence(self.controls(**results), "r", self.metrics)
        return [
            *index.gain_over_surface(self.proxies),
            *index.breakpoints(self.fits),
            *index.excess_of_against(self.errors, self.contrasts),
            *index.rise_of_none(self.contrasts, self.fits),
            *index.gap_between_corpora(self.abstention),
            *index.bottleneck(self.summary),
            *trade_off(self.summary, self.metrics),
        ]

    def verdicts(self, **results):
        rows = pd.Series({(e.claim_id, e.subject): decide(e)[0] for e in self.evidence(**results)})
        return rows.groupby(level=0).agg(lambda v: ", ".join(sorted(set(v)))).to_dict()

    def words_in_figures(self):
        scores = self.ratings.assign(**dict.fromkeys(DIMENSIONS, self.ratings.sici))
        rows = {
            regimes: regimes.tabulate(self.outcomes, self.fits, self.bootstrap),
            dimensions: dimensions.tabulate(self.outcomes, scores, self.controls(), self.bootstrap),
            errors: errors.tabulate(self.errors),
            proxies: proxies.tabulate(self.proxies, self.controls()),
            corpora: self.abstention,
            interventions: self.changes,
        }
        figures = [figure.draw(stored(figure.TABLE, table)) for figure, table in rows.items()]
        return [" ".join(t.get_text() for t in f.findobj(Text)).casefold() for f in figures]


CLAIMS = [f"S{n}" for n in range(3, 11)]


@pytest.fixture(scope="module")
def story():
    return Study(*three_regimes(np.random.default_rng(0), 600))


@pytest.mark.e2e
def test_planted_boundaries_are_found(rng):
    story = Study(*three_regimes(rng, 6000))
    assert story.fits[["b1", "b2"]].mean().tolist() == pytest.approx([0.35, 0.65], abs=0.06)


def test_a_rater_who_fails_makes_all_that_rests_on_sici_unmeasurable(story):
    verdicts = story.verdicts(index="failed")
    assert verdicts.pop("S10") != "unmeasurable"
    assert verdicts == dict.fromkeys(CLAIMS[:-1], "unmeasurable")


def test_no_claim_rests_on_a_predictor_that_does_not_beat_guessing(story, monkeypatch):
    assert "unmeasurable" not in [story.verdicts()[claim] for claim in ("S5", "S6", "S7", "S10")]
    on_vast = (story.metrics.model == "a") & (story.metrics.corpus == "vast")
    ends = story.metrics.ci_low.mask(on_vast, story.metrics.guessing)
    monkeypatch.setattr(story, "metrics", story.metrics.assign(ci_low=ends))
    blocked = {(e.claim_id, e.subject): e.invalid_reason for e in story.evidence()}
    assert {key for key, reason in blocked.items() if reason} == {
        *((claim, "a on VAST") for claim in ("S3", "S4")),
        *((claim, "a") for claim in ("S5", "S6", "S8", "S9", "S10")),
        ("S7", "all predictors"),
    }
    assert "of a on VAST" in blocked["S5", "a"]


@pytest.mark.e2e
def test_nothing_holds_of_an_unrelated_index_and_a_null_needs_every_dimension(rng):
    shown, predicted, sici = three_regimes(rng)
    study = Study(shown, predicted, rng.permutation(sici), cure=True, draws=200)
    verdicts = study.verdicts()
    assert "holds" not in " ".join(verdicts[claim] for claim in ("S3", "S4", "S6", "S7"))
    assert (verdicts["S9"], study.verdicts(others="failed")["S9"]) == ("fails", "unmeasurable")


def test_a_model_that_no_method_moves_from_one_label_has_no_verdict_on_methods(story, bootstrap):
    base = story.outcomes.query("model == 'a'").assign(predicted="none")
    tried = pd.concat(base.assign(method=name) for name in ("zero_shot", "x", "y", "z"))
    summary = summarise_methods(MethodComparison(with_regimes(tried, story.regimes), bootstrap))
    index = SiciEvidence(story.controls(), "r", story.metrics)
    for evidence in [*index.bottleneck(summary), *trade_off(summary, story.metrics)]:
        assert (decide(evidence)[0], "one label" in evidence.note) == ("not run", True)


@pytest.mark.parametrize(
    ("size", "change", "status", "reason"),
    [
        (200, {"predicted": ["against"] * 200}, "constant", "The model gives one label"),
        pytest.param(
            *(200, {"predicted": [None] * 200}, "constant", "The model gives one label"),
            marks=pytest.mark.e2e,
        ),
        (12, {}, "too_few", "Too few items"),
        (200, {"sici": np.nan}, "too_few", "Too few items"),
    ],
)
def test_degenerate_data_gives_a_reason_and_no_break(size, change, status, reason, rng):
    planted = dict(zip(["shown", "predicted", "sici"], three_regimes(rng, size), strict=True))
    study = Study(**planted | change)
    assert (set(study.fits.status), study.fits.b1.count()) == ({status}, 0)
    resting = [e for e in study.evidence() if e.claim_id in CLAIMS[:-2]]
    assert {(decide(e)[0], e.note.startswith(reason)) for e in resting} == {("not run", True)}
    *of_the_model, of_the_methods = study.words_in_figures()
    unreadable = None in change.get("predicted", [])  # which leaves no kind of error to compare
    assert ("too few" in of_the_methods) == (status == "too_few" or unreadable)
    for words in of_the_model:
        assert any(why in words for why in ("too few", "one label", "constant", "no item has"))


def test_an_index_of_two_values_gives_no_high_regime(rng):
    shown, predicted, sici = three_regimes(rng, 300)
    study = Study(shown, predicted, sici.round())
    assert (set(study.fits.status), "high" in set(study.regimes.regime)) == ({"too_few"}, False)
    assert study.verdicts()["S6"] == "not run"
