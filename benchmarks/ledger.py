"""How often each stance claim holds in simulated studies where it is true, and where it is not."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.ratio import Ratio
from benchmarks.worlds.stance import FALSE, TRUE, Truth, World
from undertone.report.verdict import Verdict, decide
from undertone.stats.bootstrap import Bootstrap

WORLDS, DRAWS = 100, 200
LEAST_POWER, MOST_FALSE_POSITIVES = 0.8, 0.05


def measure() -> Iterator[Ratio]:
    for claim, rate in holding(*TRUE).items():
        yield Ratio(f"the power of {claim}", "the paper's story", rate, LEAST_POWER)
    for name, (truth, claims) in FALSE.items():
        for claim, rate in holding(truth, claims).items():
            yield Ratio(f"the false-positive rate of {claim}", name, rate, MOST_FALSE_POSITIVES)


def holding(truth: Truth, claims: list[str]) -> pd.Series:
    """Return for each claim the share of the worlds in which it holds."""
    worlds = (World(truth, Bootstrap(np.random.default_rng(s), DRAWS)) for s in range(WORLDS))
    verdicts = [[decide(world.evidence(claim))[0] for claim in claims] for world in worlds]
    return (pd.DataFrame(verdicts, columns=claims) == Verdict.HOLDS).mean()
