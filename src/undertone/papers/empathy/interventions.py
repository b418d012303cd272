"""Generates the unsteered replies, and those steered along each arm and its random directions."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from undertone.models.local.edits import Addition
from undertone.papers.empathy.arms import arms_named
from undertone.papers.empathy.conditions import non_degenerate_alphas, repeated_arms
from undertone.papers.empathy.directions import drawn_directions, own_directions
from undertone.papers.empathy.facets import (
    CONCEPT,
    PROMPTED,
    PROMPTED_AND_STEERED,
    RANDOM,
    RANDOM_EQUAL_NORM,
    RANDOM_MATCHED,
)
from undertone.papers.empathy.generation import Condition, Respondent
from undertone.papers.empathy.settings import MatchingSettings, SteeringSettings
from undertone.papers.empathy.tables import DISTURBANCE
from undertone.resources import load_prompts
from undertone.steering.degeneration import evaluation_alpha
from undertone.steering.direction import Direction, as_edit
from undertone.steering.interventions import addition
from undertone.steering.random_directions import Match, match_in_groups

# At α=0 all directions agree, so that reply is generated once.
UNSTEERED = Condition("none", "none", alpha=0.0)
Matches = dict[str, tuple[range, Match]]  # each random direction's prompts and match, by its name


def sweep(
    model: Respondent,
    directions: pd.DataFrame,
    settings: SteeringSettings,
    matching: MatchingSettings,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Generate a reply for every prompt, direction and strength.

    The arms' own directions come first, because their random directions and the prompting baseline
    run at the α used for evaluation, which depends on where those replies degenerate.

    Args:
        model: The model and its prompts.
        directions: The model's rows of `DIRECTIONS`.
        settings: The strengths, the token cap and the number of uniform random directions.
        matching: How many matched random directions there are, and how they share the prompts.

    Returns:
        The unsteered and steered rows of `GENERATIONS`, and their rows of `DISTURBANCE`. A random
        direction that could not be matched has a row in the latter, and no replies.
    """
    own, arms = own_directions(directions), arms_named(directions.arm)
    doses = [
        _steering(arm, arm, CONCEPT, direction, alpha)
        for arm, direction in own.items()
        for alpha in settings.alphas
        if alpha
    ]
    steered = model.generate([UNSTEERED, *doses], settings.max_new_tokens)
    unsteered, repeats = steered[steered.intervention == "none"], repeated_arms(steered)
    controls: list[Condition] = []
    matches: dict[tuple[str, float], Matches] = {}
    for arm, usable in non_degenerate_alphas(steered).items():
        wanted = [evaluation_alpha(usable), *(settings.random_alphas if arms[arm].is_main else [])]
        alphas = sorted({alpha for alpha in wanted if alpha and not math.isnan(alpha)})
        controls += _prompting(arm, own[arm], evaluation_alpha(usable))
        uniform = drawn_directions(directions, arm, "random", settings.random_directions)
        controls += _uniform_steering(arm, own[arm].sigma, uniform, alphas)
        drawn = drawn_directions(directions, arm, "covariance", matching.directions)
        for alpha in alphas:
            real = as_edit(own[arm], alpha)
            known = matches.get((repeats.get(arm, arm), alpha))
            matches[arm, alpha] = known or _match(model, unsteered, real, drawn, matching)
    controls += [
        Condition("steer", name, arm, RANDOM_MATCHED, own[arm].layer, alpha, match.edit, prompts)
        for (arm, alpha), found in matches.items()
        for name, (prompts, match) in found.items()
        if match.is_close
    ]
    random = [model.generate(controls, settings.max_new_tokens)] if controls else []
    measured = _disturbance(model.decoder.spec.name, matches, own)
    return pd.concat([steered, *random], ignore_index=True), measured


def _steering(name: str, arm: str, kind: str, direction: Direction, alpha: float) -> Condition:
    return Condition("steer", name, arm, kind, direction.layer, alpha, addition(direction, alpha))


def _prompting(arm: str, direction: Direction, alpha: float) -> Iterator[Condition]:
    """Yield the prompting baseline of a facet's main arm: alone, and steered at `alpha` too."""
    if request := load_prompts("papers/empathy/prompts/prompting.yaml").get(arm):
        yield Condition(PROMPTED, "none", arm, request=request)
        if not math.isnan(alpha):
            steered = _steering(arm, arm, CONCEPT, direction, alpha)
            yield replace(steered, intervention=PROMPTED_AND_STEERED, request=request)


def _uniform_steering(
    arm: str, arms_sigma: float, randoms: Mapping[str, Direction], alphas: Sequence[float]
) -> Iterator[Condition]:
    """Yield each random direction at each strength, by its own sigma and then by the arm's."""
    for alpha in alphas:
        for name, random in randoms.items():
            yield _steering(name, arm, RANDOM, random, alpha)
            yield _steering(name, arm, RANDOM_EQUAL_NORM, replace(random, sigma=arms_sigma), alpha)


def _match(
    model: Respondent,
    unsteered: pd.DataFrame,
    real: Addition,
    drawn: Mapping[str, Direction],
    settings: MatchingSettings,
) -> Matches:
    """Match each random direction to the real one, on the very prompts that it will answer."""
    measure_on = partial(model.disturbance, unsteered, tokens=settings.kl_tokens)
    units = [direction.vector for direction in drawn.values()]
    found = match_in_groups(measure_on, real, units, len(unsteered), settings.per_prompt)
    return dict(zip(drawn, found, strict=False))


def _disturbance(
    model: str, matches: Mapping[tuple[str, float], Matches], own: Mapping[str, Direction]
) -> pd.DataFrame:
    rows = [
        (
            *(model, "steer", arm, alpha, name, len(prompts)),
            np.linalg.norm(match.edit.vector) / abs(alpha * own[arm].sigma),
            *(match.kl, match.target_kl, match.is_close),
        )
        for (arm, alpha), found in matches.items()
        for name, (prompts, match) in found.items()
    ]
    return pd.DataFrame(rows, columns=list(DISTURBANCE.columns))
