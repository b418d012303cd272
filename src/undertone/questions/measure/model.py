"""A formula on a user's items, in which some variables are a model's labels.

What such a label may truly be is a `Belief`. Before people have labelled, it follows the model's
confidence, and decides whom they are asked about. Afterwards it is predicted from their labels.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from undertone.errors import InputError
from undertone.inputs.variables import Items
from undertone.questions.measure.formula import Formula
from undertone.stats.dependence import Dependence
from undertone.stats.prediction import cross_fitted
from undertone.stats.regression import Guess, Rows, solve
from undertone.stats.sampling import doubted, draw_weights
from undertone.wording import listed

MOST_CELLS = 100_000_000  # of all the matrices of predictors, which take 8 bytes each
SUREST = 1e-3  # a confidence is kept this far from 0 and 1, to have log-odds
# How large a standardised feature's slope is expected to be, beside that of another column.
CUE_SCALE, TERM_SCALE = 4.0, 2.0
Belief = list[tuple[np.ndarray | float, np.ndarray | float]]  # values, each with its probability
INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Model:
    """The regression that a user asks for.

    Attributes:
        items: The items that have every variable but the `labels`.
        formula: The formula.
        labels: The variables that a model labelled. A class is held as its position among all.
        logistic: Whether the regression is logistic, or else linear.
        asked: The terms that the user wants most, if they have said.
        embedding: A few numbers for each item's text, or None.
    """

    items: Items
    formula: Formula
    labels: Sequence[str]
    logistic: bool = False
    asked: Sequence[str] = ()
    embedding: np.ndarray | None = None

    def __post_init__(self) -> None:
        forms = math.prod(len(self.levels(n)) for n in self.labels if n in self.formula.predictors)
        if len(self.items.ids) * len(self.columns) * (forms + 1) > MOST_CELLS:
            raise InputError(
                f"{len(self.items.ids):,} items with {len(self.columns)} terms are too many. "
                "Use fewer categories, or a random part of the items."
            )
        if stray := set(self.asked) - set(self.terms):
            raise InputError(f"There is no term '{min(stray)}'. Name some of {listed(self.terms)}.")
        every = self.guesses(
            self.evenly({n: self.levels(n) for n in self.labels if n in self.formula.predictors})
        )
        if solve(every[0].forms, logistic=False) is None:
            raise InputError(
                f"The formula '{self.formula.text}' has no single solution on this table. Leave "
                "out a term that is constant, or that the others add up to."
            )
        if self.logistic and not np.isin(self.as_said[0].y, [0, 1]).all():
            raise InputError("A logistic regression needs an outcome of yes and no, or of classes.")

    def classes(self, name: str) -> list[str]:
        """List a variable's categories, of which a number or a yes or no has none."""
        values = self.items.values[name]
        return list(map(str, values.cat.categories)) if values.dtype == "category" else []

    def with_classes(self, classes: Mapping[str, Sequence[str]]) -> "Model":
        """Add the classes that follow its own in these lists."""
        wider = {
            name: self.items.values[name].cat.add_categories(more)
            for name, every in classes.items()
            if (more := every[len(self.classes(name)) :])
        }
        items = replace(self.items, values=self.items.values.assign(**wider))
        return replace(self, items=items) if wider else self

    def is_rating(self, name: str) -> bool:
        """Say whether a label is a number, and neither a class nor a yes or no."""
        return name in self._ratings

    def levels(self, name: str) -> list[float]:
        """List a label's values, or the two ends of a rating."""
        if self.is_rating(name):
            return [np.nanmin(self.said[name]), np.nanmax(self.said[name])]
        return list(map(float, range(len(self.classes(name)) or 2)))

    @cached_property
    def said(self) -> dict[str, np.ndarray]:
        """The model's labels as numbers, which are NaN where it gave none."""
        values = {name: self.items.values[name] for name in self.labels}
        return {
            name: np.asarray(one.cat.codes.mask(one.isna()) if self.classes(name) else one, float)
            for name, one in values.items()
        }

    @cached_property
    def has_said(self) -> np.ndarray:
        """Whether the model gave each item all its labels."""
        return np.asarray(~np.isnan(sum(self.said.values())))

    @cached_property
    def dependence(self) -> Dependence:
        """The items' clusters."""
        return Dependence.of(self.items.clusters)

    @property
    def design(self) -> Any:
        """How patsy codes the predictors as columns."""
        return self._sides[1]

    @cached_property
    def columns(self) -> list[str]:
        """The names of the predictors' columns."""
        return list(self.design.column_names)

    @cached_property
    def outcomes(self) -> list[str]:
        """The outcome's name, or one for each of its classes."""
        names = self._sides[0].column_names
        return [n.removesuffix("[True]") for n in names if not n.endswith("[False]")]

    @cached_property
    def terms(self) -> list[str]:
        """The names of the estimates: the columns, and for classes those of each in turn."""
        if len(self.outcomes) == 1:
            return self.columns
        return [f"{outcome}: {column}" for outcome, column in product(self.outcomes, self.columns)]

    @cached_property
    def wanted(self) -> np.ndarray:
        """Flag the terms that are answered and drawn for. An intercept is, only if it is alone."""
        if self.asked:
            return np.isin(self.terms, self.asked)
        is_slope = np.not_equal(self.columns * len(self.outcomes), INTERCEPT)
        return np.asarray(is_slope if is_slope.any() else ~is_slope)

    @cached_property
    def as_said(self) -> list[Rows]:
        """Every item's rows by the model's labels. A missing label is the lowest, for now."""
        return self.rows_with(self._filled, np.ones(len(self.has_said)))

    def rows_with(
        self, labels: Mapping[str, np.ndarray], weights: np.ndarray, at: Any = slice(None)
    ) -> list[Rows]:
        """Make the rows of the items `at` some positions, for each outcome, with these labels."""
        y, x = (self._matrix(side, labels, at) for side in (0, 1))
        return [Rows(x, each, weights) for each in y.T]

    @staticmethod
    def evenly(values: Mapping[str, Sequence[float]]) -> dict[str, Belief]:
        """Believe each of the labels' values alike."""
        return {name: [(one, 1 / len(own)) for one in own] for name, own in values.items()}

    def guesses(self, beliefs: Mapping[str, Belief], at: Any = slice(None)) -> list[Guess]:
        """Turn beliefs about the labels into a guess of the rows, for each outcome."""
        outcomes, forms = (list(self._forms(side, beliefs, at)) for side in (0, 1))
        mean = sum(chance[:, None] * y for y, chance in outcomes)
        variance = sum(chance[:, None] * np.square(y - mean) for y, chance in outcomes)
        return [
            Guess([Rows(x, y, chance) for x, chance in forms], spread)
            for y, spread in zip(np.transpose(mean), np.transpose(variance), strict=True)
        ]

    @cached_property
    def draw_weights(self) -> np.ndarray:
        """Each item's weight in the draw of a sheet, in which the wanted terms count alike."""
        parts = []
        for guess in self.guesses({name: self._prior(name) for name in self.labels}):
            if (solution := solve(guess.forms, self.logistic)) is None:
                return np.ones(len(self.has_said))  # the model gave all items one label
            parts.append(guess.uncertainty(solution))
        variances = np.hstack(parts)[:, self.wanted]
        least = np.square(np.sqrt(variances).mean(axis=0))  # that a sheet for one term would leave
        return draw_weights(variances @ (1 / np.where(least > 0, least, np.inf)))

    def predicted(self, name: str, true: np.ndarray, at: np.ndarray) -> Belief:
        """Predict people's label of every item, from their `true` one `at` some positions."""
        if self.is_rating(name):
            mean = cross_fitted(true, self._features[0], at, self._features[1])
            spread = math.sqrt(np.square(true - mean[at]).mean())
            return [((mean + step).clip(true.min(), true.max()), 0.5) for step in (-spread, spread)]
        targets = np.equal.outer(true, levels := self.levels(name))[:, 1:] * 1.0
        others = cross_fitted(targets, self._features[0], at, self._features[1]).clip(0, 1)
        others /= others.sum(axis=1, keepdims=True).clip(min=1)
        return list(zip(levels, [1 - others.sum(axis=1), *others.T], strict=True))

    @cached_property
    def known(self) -> pd.DataFrame:
        """What is known of every item: the model's word, the formula's terms, the other columns."""
        (x, y, _), cues = self.as_said[0], []
        for name, said in self.said.items():
            columns = [*(np.isnan(said),) * (not self.has_said.all()), self._filled[name]]
            if self.classes(name):
                columns[-1:] = [said == level for level in self.levels(name)]
            if name in self.items.confidence:
                sure = self._sureness(name)
                odds = logit(np.nan_to_num(sure, nan=0.5).clip(SUREST, 1 - SUREST))
                signs = (
                    [1]
                    if self.is_rating(name)
                    else columns
                    if self.classes(name)
                    else [2 * columns[-1] - 1]
                )
                columns += [sign * each for sign in signs for each in (odds, np.tanh(odds / 2))]
            cues += [(name, column) for column in columns]
        cues += [each for each in zip(self.columns, x.T, strict=True) if each[0] != INTERCEPT]
        cues += [(self.outcomes[0], y)] * set(self.labels).isdisjoint(self.formula.outcome)
        names, columns = zip(*cues, strict=True)
        own = pd.DataFrame(np.array(columns, np.float32).T, columns=list(names))
        return pd.concat([own, self.items.others], axis=1)

    @cached_property
    def _features(self) -> tuple[np.ndarray, np.ndarray]:
        scales = np.where(self.known.columns.isin(self.labels), CUE_SCALE, TERM_SCALE)
        scales[self.known.shape[1] - self.items.others.shape[1] :] = 1
        if self.embedding is None:
            return self.known.to_numpy(np.float32), scales
        features = np.hstack([self.known, self.embedding], dtype=np.float32)
        return features, np.r_[scales, np.ones(self.embedding.shape[1])]

    def _sureness(self, name: str) -> np.ndarray:
        """Give the model's probability of its own label, where it may have given that of yes."""
        given, is_no = self.items.confidence[name].to_numpy(float), self.said[name] == 0
        is_of_yes = not self.classes(name) and self.items.confidence[name][is_no].median() < 0.5
        return np.asarray(np.where(is_no & is_of_yes, 1 - given, given))

    def _prior(self, name: str) -> Belief:
        said, levels = self.said[name], self.levels(name)
        if self.is_rating(name):
            mean, spread = doubted(said), np.nanstd(said)
            return [((mean + step).clip(*levels), 0.5) for step in (-spread, spread)]
        sure = np.nan_to_num(self._sureness(name), nan=1) if name in self.items.confidence else 1
        rest = (1 - sure) / (len(levels) - 1)
        chances = (np.where(said == n, sure, rest) + 0 * said for n in levels)
        return list(zip(levels, map(doubted, chances), strict=True))

    @cached_property
    def _ratings(self) -> set[str]:
        numbers = (name for name in self.labels if not self.classes(name))
        return {n for n in numbers if np.nan_to_num(self.said[n] * (1 - self.said[n])).any()}

    @cached_property
    def _filled(self) -> dict[str, np.ndarray]:
        return {n: np.nan_to_num(said, nan=self.levels(n)[0]) for n, said in self.said.items()}

    @cached_property
    def _sides(self) -> list[Any]:
        return self.formula.sides(self._values(self._filled, slice(None)))

    def _values(self, labels: Mapping[str, Any], at: Any) -> pd.DataFrame:
        values = self.items.values.iloc[at]
        for name, given in labels.items():
            values[name] = given
            if self.classes(name):
                classes = self.items.values[name].cat.categories
                values[name] = pd.Categorical.from_codes(values[name].astype(int), classes)
        return values

    def _matrix(self, side: int, labels: Mapping[str, Any], at: Any) -> np.ndarray:
        found = self.formula.matrix(self._sides[side], self._values(labels, at))
        return found[:, -len(self.outcomes) :] if side == 0 else found

    def _forms(
        self, side: int, beliefs: Mapping[str, Belief], at: Any
    ) -> Iterable[tuple[np.ndarray, np.ndarray]]:
        """Yield one side of the formula for each combination of its labels, with its chance."""
        names = [n for n in (self.formula.outcome, self.formula.predictors)[side] if n in beliefs]
        for combination in product(*(beliefs[name] for name in names)):
            values = {name: value for name, (value, _) in zip(names, combination, strict=True)}
            found = self._matrix(side, values, at) if names else self._unlabelled[side][at]
            yield found, reduce(np.multiply, (p for _, p in combination), np.ones(len(found)))

    @cached_property
    def _unlabelled(self) -> tuple[np.ndarray, np.ndarray]:
        return np.transpose([rows.y for rows in self.as_said]), self.as_said[0].x
