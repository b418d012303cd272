"""The estimators' positive control: whether they recover effects that were planted."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from undertone.models.local.divergence import reporting_divergence
from undertone.stats.bootstrap import Bootstrap
from undertone.threads.causal.counterfactuals import post_effects
from undertone.threads.causal.observational import observed_effects
from undertone.threads.causal.simulator import PLANTED, TEXT_WIDTH, Simulation, simulate
from undertone.threads.causal.tables import PLANTED_RESULTS
from undertone.threads.forest import build_forest
from undertone.threads.networks.c3t import C3T
from undertone.threads.prediction import predict
from undertone.threads.scheme import PLACEBO
from undertone.threads.settings import LossSettings, NetworkSettings, TrainingSettings
from undertone.threads.training import train

# Simulated sentiment is drawn at random, so its F1 is noisy and needs more patience.
SCHEDULE = TrainingSettings(learning_rate=0.003, threads_per_batch=32, max_epochs=25, patience=8)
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
        """Return the rows of `PLANTED_RESULTS`, after training C3T on each kind of text."""
        rows = [(world, *row) for world in ("hidden", "revealing") for row in self._world(world)]
        return pd.DataFrame(rows, columns=list(PLANTED_RESULTS.columns))

    def _world(self, name: str) -> Iterator[Row]:
        rng = self.bootstrap.rng
        training, validation, test = (
            simulate(size, self.window, self.k, name == "revealing", rng)
            for size in (self.threads, self.threads // 4, self.threads // 2)
        )
        torch.manual_seed(int(rng.integers(2**31)))
        model = C3T(TEXT_WIDTH, self.window, self.network)
        forests = [
            build_forest(w.posts, w.labels, w.embeddings) for w in (training, validation, test)
        ]
        with reporting_divergence(REMEDY):
            train(model, forests[0], forests[1], self.loss, SCHEDULE)
        found = post_effects(model, forests[2], test.posts, self.k)
        for tag in (*PLANTED, PLACEBO):
            rows = found[(found.tag == tag) & (found.k == self.k)]
            yield (
                tag,
                "c3t",
                self._truth(test, tag),
                *self.bootstrap.mean(rows.effect, rows.thread_id),
            )
        yield from self._sources(test, predict(model, forests[2], test.posts.post_id))
        if name == "hidden":  # these estimators read no text
            observed = observed_effects(
                training.posts.merge(training.labels), self.k, self.bootstrap
            )
            for row in observed.query(
                "subgroup == 'all' and estimator != 'aipw_adjusted'"
            ).itertuples():
                if row.tag in (*PLANTED, PLACEBO):
                    truth = self._truth(training, row.tag)
                    yield row.tag, row.estimator, truth, row.ate, row.ci_low, row.ci_high

    def _truth(self, world: Simulation, tag: str) -> float:
        return float(
            world.effects.effect[(world.effects.tag == tag) & (world.effects.k == self.k)].mean()
        )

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
            yield (
                "source",
                name,
                1.0,
                *self.bootstrap.mean(np.asarray(hit, dtype=float), deep.thread_id),
            )
