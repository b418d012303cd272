"""Random directions to compare a real one with: how they are drawn, and how hard they push.

A vector drawn uniformly from the sphere lies mostly where the model's activations never go. At a
small norm it does nothing, and at the real direction's norm it can break the text, so beating it
shows little. A *matched* random direction is drawn with the activations' covariance, and is scaled
until it disturbs the model's predictions as much as the real one does.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from undertone.models.local.edits import Addition, Edit

KL_TOLERANCE = 1.1  # a match is within this factor of the real direction's divergence
MAX_TRIES = 8
MAX_STEP = math.log(4)  # of the norm, from one try to the next
# Gives each edit's KL divergence, as `Decoder.kl_divergence` does for some prompts.
Disturbance = Callable[[Sequence["Edit"]], np.ndarray]
Maker = Callable[[float], "Addition"]  # from a size to the edit of that size


class Match(NamedTuple):
    """A direction's edit, scaled to the `size` at which its KL divergence is near a target."""

    edit: "Addition"
    kl: float
    target_kl: float
    size: float

    @property
    def is_close(self) -> bool:
        """Whether the search ended within the tolerance. If not, the edit is no fair comparator."""
        return self.target_kl / KL_TOLERANCE <= self.kl <= self.target_kl * KL_TOLERANCE


def random_vectors(count: int, width: int, rng: np.random.Generator) -> list[np.ndarray]:
    """Draw unit vectors uniformly from the sphere."""
    return [draw / np.linalg.norm(draw) for draw in rng.normal(size=(count, width))]


def covariance_vectors(
    count: int, activations: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """Draw directions from the normal distribution that has the activations' covariance.

    Each is a random sum of the centred activations, much as a mean difference is under shuffled
    labels. So it may hold some of the concept, with either sign.
    """
    centred = activations - activations.mean(axis=0, dtype=np.float64)
    draws = rng.normal(size=(count, len(centred))) @ centred
    return [draw / np.linalg.norm(draw) for draw in draws]


def share_out(prompts: int, directions: int, per_prompt: int) -> list[tuple[range, range]]:
    """Split the prompts into groups, and give each group directions of its own.

    For the same number of replies, many directions on a few prompts each say more about random
    directions than a few on all the prompts.

    It gives the positions of each group's prompts, and of its `per_prompt` directions.
    """
    groups = min(prompts, directions // per_prompt)
    return [
        (range(group, prompts, groups), range(group * per_prompt, (group + 1) * per_prompt))
        for group in range(groups)
    ]


def match_in_groups(
    measure_on: Callable[[range], Disturbance],
    real: "Addition",
    units: Sequence[np.ndarray],
    prompts: int,
    per_prompt: int,
) -> list[tuple[range, Match]]:
    """Share the prompts out among random directions, and match each on those that it will answer.

    `measure_on` gives the measure of divergence on the prompts at some positions. With few prompts,
    the last vectors are not used.
    """
    return [
        (positions, match)
        for positions, numbers in share_out(prompts, len(units), per_prompt)
        for match in match_disturbance(measure_on(positions), real, [units[n] for n in numbers])
    ]


def match_disturbance(
    measure: Disturbance, real: "Addition", units: Sequence[np.ndarray]
) -> list[Match]:
    """Scale each random direction until its KL divergence is that of the real edit.

    The search starts at the real edit's norm. Use only the matches that are `is_close`.
    """
    makers = [partial(_along, real, unit) for unit in units]
    return scale_to_divergence(measure, makers, float(np.linalg.norm(real.vector)), real)


def scale_to_divergence(
    measure: Disturbance, makers: Sequence[Maker], start: float, target: "float | Addition"
) -> list[Match]:
    """Find the size at which edits have a KL divergence, by secant steps in log size and log KL.

    The `target` is a divergence, or an edit whose own is to be matched. It gives each last try.
    """
    size = _rounded(start)
    first = [make(size) for make in makers]
    if isinstance(target, float):
        goal, found = target, list(map(float, measure(first)))
    else:
        goal, *found = map(float, measure([target, *first]))
    tries = [[Match(edit, kl, goal, size)] for edit, kl in zip(first, found, strict=True)]
    for _ in range(MAX_TRIES - 1):
        # Without a finite divergence above zero there is no slope to follow.
        searching = [
            (make, so_far, _next_size(so_far))
            for make, so_far in zip(makers, tries, strict=True)
            if not so_far[-1].is_close and all(0 < kl < math.inf for kl in (goal, so_far[-1].kl))
        ]
        if not searching:
            break
        edits = [make(size) for make, _, size in searching]
        for (_, so_far, size), edit, kl in zip(searching, edits, measure(edits), strict=True):
            so_far.append(Match(edit, float(kl), goal, size))
    return [so_far[-1] for so_far in tries]


def _along(real: "Addition", unit: np.ndarray, norm: float) -> "Addition":
    return type(real)(real.layer, norm * unit)


def _rounded(size: float) -> float:
    """Round, so that a last digit of a divergence does not change a reply's key in the cache."""
    return float(f"{size:.3g}")


def _next_size(tries: Sequence[Match]) -> float:
    points = [(math.log(t.size), math.log(t.kl / t.target_kl)) for t in tries]
    size, excess = points[-1]
    # The divergence grows with the square of a small norm. A try on the far side of the target
    # gives a better slope, and keeps the next one between the two.
    earlier = [point for point in points if point[1] * excess < 0] or points[:-1]
    slope = 2.0
    if earlier and (run := size - earlier[-1][0]) and (rise := excess - earlier[-1][1]) * run > 0:
        slope = rise / run
    return _rounded(math.exp(size - float(np.clip(excess / slope, -MAX_STEP, MAX_STEP))))
