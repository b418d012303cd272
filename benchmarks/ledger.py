"""How often each claim holds in simulated studies where it is true, and where it is not."""

from collections.abc import Iterator
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.ratio import Ratio
from benchmarks.worlds import empathy, stance, thread_effects, thread_models
from undertone.report.verdict import Verdict, decide
from undertone.stats.bootstrap import Bootstrap

STUDIES = empathy, stance, thread_models, thread_effects
WORLDS, DRAWS = 100, 200
LEAST_POWER, MOST_FALSE_POSITIVES = 0.8, 0.05


def measure() -> Iterator[Ratio]:
    for study in STUDIES:
        for claim, rate in holding(study, *study.TRUE).items():
            yield Ratio(f"the power of {claim}", "a world in which it is true", rate, LEAST_POWER)
        for name, (truth, claims) in study.FALSE.items():
            for claim, rate in holding(study, truth, claims).items():
                yield Ratio(f"the false-positive rate of {claim}", name, rate, MOST_FALSE_POSITIVES)


def holding(study: ModuleType, truth: Any, claims: list[str]) -> pd.Series:
    """Return for each claim the share of the worlds in which it holds."""
    worlds = (study.World(truth, Bootstrap(np.random.default_rng(s), DRAWS)) for s in range(WORLDS))
    verdicts = [[decide(world.evidence(claim))[0] for claim in claims] for world in worlds]
    return (pd.DataFrame(verdicts, columns=claims) == Verdict.HOLDS).mean()
