"""Named random streams, so that a new draw in one step moves none in another."""

import zlib

import numpy as np


def random_stream(seed: int, name: str) -> np.random.Generator:
    """Start the random stream that a seed and a name stand for.

    Args:
        seed: The run's seed.
        name: The stream's name. Changing it changes every draw, and so the results.

    Returns:
        A generator that gives the same draws whenever it is made from the same seed and name.
    """
    return np.random.default_rng([seed, zlib.crc32(name.encode())])
