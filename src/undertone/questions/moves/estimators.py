"""The estimators of a tag's effect on an outcome, for any design of the comparison."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from undertone.schema import INTEGER, NUMBER, TEXT, Columns, Nullable
from undertone.stats.aipw import Aipw, fit_aipw
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.confounders import Confounders
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.stats.shares import Resamples, interval

ALL = "all"  # the split and the subgroup of an estimate from every post
NEGATIVE_CONTROL = "negative_control"
ESTIMATORS = ("plain", "aipw", "aipw_adjusted", NEGATIVE_CONTROL)
DESCRIBED = 2  # covariates, in which the kept and the trimmed posts differ most

EFFECT_KEY = ("tag", "estimator", "k", "split", "subgroup")
EFFECT_COLUMNS: Columns = {
    "tag": TEXT,
    "estimator": TEXT,
    "k": INTEGER,
    "split": TEXT,
    "subgroup": TEXT,
    **dict.fromkeys(["ate", "ci_low", "ci_high"], Nullable(NUMBER)),
    "n": INTEGER,
    "clipped": Nullable(NUMBER),
    "effective_treated": Nullable(NUMBER),
    **dict.fromkeys(["trimmed", "trimmed_tagged"], Nullable(INTEGER)),
    **dict.fromkeys(["robustness", "robustness_of_interval"], Nullable(NUMBER)),
}


@dataclass(frozen=True)
class Design:
    """A comparison of the posts that have a tag with those that lack it. Each table has all posts.

    Attributes:
        units: Each post's `event` and `thread`, its outcome `later`, and the negative control's
            outcome `earlier`. A post without the first is left out. With `author`, intervals are
            clustered by that too.
        tags: A column for each tag, which is null where that is unknown.
        before: The covariates that are settled before a post is written.
        own: The post's own labels as covariates, with a column of each tag's name.
        k: How many hops down the outcome reaches.
        further: For some tags, confounders that are balanced exactly.
    """

    units: pd.DataFrame
    tags: pd.DataFrame
    before: pd.DataFrame
    own: pd.DataFrame
    k: int
    further: Mapping[str, Confounders] = field(default_factory=dict)


def estimate_effects(
    design: Design, bootstrap: Bootstrap, tags: Sequence[str], estimators: Sequence[str]
) -> pd.DataFrame:
    """Estimate some tags' effects, over all posts and in each event.

    Args:
        design: The comparison.
        bootstrap: Resamples threads, and draws the folds.
        tags: The tags.
        estimators: `plain` is the difference in means, and `aipw` is doubly robust given what
            precedes the post. `aipw_adjusted` also adjusts for the post's own other labels.
            `negative_control` is `aipw` with earlier posts in place of the replies. It is 0
            unless something that the covariates miss goes with both the tag and the outcome.

    Returns:
        Rows with `EFFECT_COLUMNS`, and `kept_against_trimmed`.
    """
    rows = [
        {"tag": tag, "estimator": name, "k": design.k, "split": ALL} | row
        for tag in tags
        for name in estimators
        for row in _estimates(design, bootstrap, tag, name)
    ]
    return pd.DataFrame(rows, columns=[*EFFECT_COLUMNS, "kept_against_trimmed"])


def _estimates(
    design: Design, bootstrap: Bootstrap, tag: str, estimator: str
) -> Iterator[dict[str, Any]]:
    outcome = "earlier" if estimator == NEGATIVE_CONTROL else "later"
    posts = design.units.assign(treated=design.tags[tag])
    units = posts.dropna(subset=["event", "treated", "later", outcome])
    units = units.astype({"treated": bool}).rename(columns={outcome: "outcome"})
    if estimator == "plain":
        yield _row(ALL, len(units), _plain(units, bootstrap))
        return
    covariates = design.before.loc[units.index]
    if estimator == "aipw_adjusted":
        covariates = covariates.join(design.own.drop(columns=tag))
    further = design.further.get(tag)
    further = further and further.take(units.index.to_numpy())
    yield from _doubly_robust(units, covariates, further, bootstrap.rng)


def _row(subgroup: str, n: int, estimate: Estimate) -> dict[str, Any]:
    value, low, high = estimate
    return {"subgroup": subgroup, "n": n, "ate": value, "ci_low": low, "ci_high": high}


def _plain(units: pd.DataFrame, bootstrap: Bootstrap) -> Estimate:
    resamples = Resamples(units.thread, bootstrap)
    with_tag, without = (
        resamples.mean(units.outcome, units.treated == arm) for arm in (True, False)
    )
    return interval(with_tag - without)


def _doubly_robust(
    units: pd.DataFrame,
    covariates: pd.DataFrame,
    further: Confounders | None,
    rng: np.random.Generator,
) -> Iterator[dict[str, Any]]:
    authors = units.author.to_numpy() if "author" in units else None
    fit = fit_aipw(covariates, units.treated, units.outcome, units.thread, rng, further, authors)
    if fit is None:
        yield _row(ALL, len(units), UNKNOWN)
        return
    overlap, effect = fit.overlap, fit.effect()
    yield _row(ALL, overlap.kept, effect) | {
        "clipped": overlap.trimmed / len(units),
        "trimmed": overlap.trimmed,
        "trimmed_tagged": overlap.trimmed_treated,
        "effective_treated": overlap.effective_treated,
        "kept_against_trimmed": _who_is_left(fit, covariates),
        "robustness": fit.robustness_value(effect.value),
        "robustness_of_interval": fit.robustness_value(np.clip(0, effect.ci_low, effect.ci_high)),
    }
    codes, events = pd.factorize(units.event, sort=True)
    for code, event in enumerate(events):
        yield _row(f"event={event}", fit.kept[codes == code].sum(), fit.effect(codes == code))


def _who_is_left(fit: Aipw, covariates: pd.DataFrame) -> str | None:
    """Give the means of the covariates in which the kept and the trimmed posts differ most."""
    if fit.kept.all() or not fit.kept.any():
        return None
    kept, trimmed = covariates[fit.kept].mean(), covariates[~fit.kept].mean()
    distances = ((kept - trimmed).abs() / covariates.std()).dropna()
    names = distances.nlargest(DESCRIBED).index
    return "; ".join(f"{name} {kept[name]:.2f} against {trimmed[name]:.2f}" for name in names)
