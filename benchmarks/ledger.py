"""How often each claim holds in simulated studies where it is true, and where it is not.

A world's `evidence(claim)` lists the claim's rows for which that world is true, or false. The
first is the one whose power is measured.
"""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.ratio import Ratio
from benchmarks.worlds import empathy, stance, thread_effects, thread_models
from undertone.report.verdict import Verdict, corrected, decide
from undertone.stats.bootstrap import Bootstrap

STUDIES = empathy, stance, thread_models, thread_effects
WORLDS, DRAWS = 100, 200
LEAST_POWER, MOST_ERRORS = 0.8, 0.05
TRUE = "a world in which it is true"


def measure() -> Iterator[Ratio]:
    for study in STUDIES:
        for claim, rate in rates(study, *study.TRUE).iterrows():
            yield Ratio(f"the power of {claim}", TRUE, rate.first_holds, LEAST_POWER)
            yield Ratio(f"the false-negative rate of {claim}", TRUE, rate.first_fails, MOST_ERRORS)
        for name, (truth, claims) in study.FALSE.items():
            for claim, rate in rates(study, truth, claims).any_holds.items():
                yield Ratio(f"the false-positive rate of {claim}", name, rate, MOST_ERRORS)


def verdicts(world: Any, claim: str) -> list[Verdict]:
    """Decide a claim's rows in one world, as the ledger would."""
    return [decide(row)[0] for row in corrected(world.evidence(claim))]


def rates(study: ModuleType, truth: Any, claims: list[str], worlds: int = WORLDS) -> pd.DataFrame:
    """Give the shares of worlds in which each claim's first row holds or fails, or any holds."""
    rows = []
    for seed in range(worlds):
        world = study.World(truth, Bootstrap(np.random.default_rng(seed), DRAWS))
        for claim in claims:
            first, *_ = found = verdicts(world, claim)
            rows.append(
                (claim, first == Verdict.HOLDS, first == Verdict.FAILS, Verdict.HOLDS in found)
            )
    columns = ["claim", "first_holds", "first_fails", "any_holds"]
    return pd.DataFrame(rows, columns=columns).groupby("claim", sort=False).mean()
