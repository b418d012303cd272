"""The estimators' positive control: whether they recover effects that were planted.

The share of the small effect that even the true model keeps has a standard error of 15 points on
1,000 threads, and of 6 on 6,000. In three draws the forecast kept 88% to 99% of it, and AIPW 93% to
99%, but the fine control can still fail by chance. These controls test the method. Whether the real
threads are enough shows in each claim's interval.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
import torch

from undertone.models.local.training import reporting_divergence
from undertone.papers.threads.causal.counterfactuals import post_effects
from undertone.papers.threads.causal.observed import ObservedEffects
from undertone.papers.threads.causal.simulator import (
    PLANTED,
    PLANTED_RESULTS,
    SMALL,
    TEXT_WIDTH,
    Simulation,
    simulate,
)
from undertone.papers.threads.forest import Forest, build_forest
from undertone.papers.threads.networks.c3t import C3T
from undertone.papers.threads.networks.forecast import ForecastingC3T
from undertone.papers.threads.prediction import predict
from undertone.papers.threads.scheme import PLACEBO
from undertone.papers.threads.settings import LossSettings, NetworkSettings, TrainingSettings
from undertone.papers.threads.training import train
from undertone.papers.threads.variants import FORECASTER
from undertone.stats.bootstrap import Bootstrap

# Simulated sentiment is drawn at random, so its F1 is noisy and needs more patience.
SCHEDULE = TrainingSettings(learning_rate=0.003, threads_per_batch=32, max_epochs=25, patience=8)
# The forecast stops on its likelihood, which is steadier, and so has the study's default schedule.
FORECAST_SCHEDULE = TrainingSettings(
    learning_rate=0.001, threads_per_batch=32, max_epochs=30, patience=3
)
# On 1,000 threads, even the true model's estimate of the small effect is off by about a sixth. So
# the estimators that must keep 70% of it get this many times as many.
GATED_FACTOR = 6
CHECKED = (*PLANTED, SMALL, PLACEBO)
REMEDY = (
    "The check on planted effects has a fixed learning rate, so lower what you raised under "
    "threads.loss or threads.network."
)
Row = tuple[str, str, float, float, float, float]


@dataclass(frozen=True)
class PlantedEffectCheck:
    """A run of the estimators on simulated trees, whose text hides or reveals the labels.

    Attributes:
        threads: How many threads C3T trains on. A quarter as many validate, and half as many test.
            The forecasting C3T and the estimators from the labels get six times as many.
        window: How many ancestors can be a source.
        k: How many hops down an effect is averaged.
        network: C3T's size.
        loss: Its loss weights.
        bootstrap: Gives the intervals, and all other random draws.
    """

    threads: int
    window: int
    k: int
    network: NetworkSettings
    loss: LossSettings
    bootstrap: Bootstrap

    def table(self) -> pd.DataFrame:
        """Run each estimator on its kinds of text, and give the rows of `PLANTED_RESULTS`."""
        hidden, revealing = self._splits(revealing=False), self._splits(revealing=True)
        many = self._simulate(GATED_FACTOR * self.threads, revealing=True)
        worlds = {
            "hidden": [*self._c3t(*hidden), *self.observed(many)],  # the latter read no text
            "revealing": [*self._c3t(*revealing), *self.forecast(many, revealing[-1])],
        }
        rows = [(world, *row) for world, found in worlds.items() for row in found]
        return pd.DataFrame(rows, columns=list(PLANTED_RESULTS.columns))

    def forecast(self, training: Simulation, test: Simulation) -> Iterator[Row]:
        """Train a forecasting C3T, and force the tags in other threads."""
        validation = self._simulate(GATED_FACTOR * self.threads // 4, revealing=True)
        model = self._train(ForecastingC3T, training, validation, FORECAST_SCHEDULE)
        yield from self._effects(FORECASTER, model, test)

    def observed(self, world: Simulation) -> Iterator[Row]:
        """Estimate the effects from the labels, as a plain difference and doubly robustly."""
        observed = ObservedEffects(world.posts.merge(world.labels), self.k, self.bootstrap)
        rows = observed.estimate(CHECKED, ["plain", "aipw"]).query("subgroup == 'all'")
        for row in rows.itertuples():
            truth = self._truth(world, row.tag)
            yield row.tag, row.estimator, truth, row.ate, row.ci_low, row.ci_high

    def _c3t(self, training: Simulation, validation: Simulation, test: Simulation) -> Iterator[Row]:
        model = self._train(C3T, training, validation, SCHEDULE)
        yield from self._effects("c3t", model, test)
        yield from self._sources(test, predict(model, _forest(test), test.posts.post_id))

    def _splits(self, revealing: bool) -> list[Simulation]:
        return [self._simulate(self.threads // part, revealing) for part in (1, 4, 2)]

    def _simulate(self, threads: int, revealing: bool) -> Simulation:
        return simulate(threads, self.window, self.k, revealing, self.bootstrap.rng)

    def _train(
        self,
        network: type[C3T],
        training: Simulation,
        validation: Simulation,
        schedule: TrainingSettings,
    ) -> C3T:
        torch.manual_seed(int(self.bootstrap.rng.integers(2**31)))
        model = network(TEXT_WIDTH, self.window, self.network)
        with reporting_divergence(REMEDY):
            train(model, _forest(training), _forest(validation), self.loss, schedule)
        return model

    def _effects(self, name: str, model: C3T, test: Simulation) -> Iterator[Row]:
        found = post_effects(model, _forest(test), test.posts, self.k)
        for tag in CHECKED:
            rows = found[(found.tag == tag) & (found.k == self.k)]
            estimate = self.bootstrap.mean(rows.effect, rows.thread_id)
            yield tag, name, self._truth(test, tag), *estimate

    def _truth(self, world: Simulation, tag: str) -> float:
        rows = world.effects
        return float(rows.effect[(rows.tag == tag) & (rows.k == self.k)].mean())

    def _sources(self, world: Simulation, predicted: pd.DataFrame) -> Iterator[Row]:
        deep = (
            world.posts.merge(world.labels)
            .merge(predicted[["post_id", "source_rank"]])
            .query("depth >= 2")
        )
        candidates = deep.depth.clip(upper=self.window)
        hits = {
            "c3t": deep.source_rank == 1,
            "always_parent": deep.source_hops == 1,
            "always_root": deep.source_hops == candidates,
            "random": 1 / candidates,
        }
        for name, hit in hits.items():
            yield "source", name, 1.0, *self.bootstrap.mean(hit, deep.thread_id)


def _forest(world: Simulation) -> Forest:
    return build_forest(world.posts, world.labels, world.embeddings)
