"""Generates replies while a direction is held at zero, or at its mean, in every layer."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from undertone.papers.empathy.arms import main_arms
from undertone.papers.empathy.directions import drawn_directions, own_directions
from undertone.papers.empathy.facets import (
    CONCEPT,
    INTACT,
    MEAN_ABLATION,
    RANDOM,
    RANDOM_COVARIANCE,
    ZERO_ABLATION,
)
from undertone.papers.empathy.generation import Condition, Respondent
from undertone.papers.empathy.settings import AblationSettings, MatchingSettings
from undertone.papers.empathy.tables import DISTURBANCE
from undertone.steering.activations import mean_activations
from undertone.steering.direction import Direction
from undertone.steering.interventions import ablation, mean_ablation
from undertone.steering.random_directions import share_out


def ablate(
    model: Respondent,
    directions: pd.DataFrame,
    settings: AblationSettings,
    matching: MatchingSettings,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Generate replies without each main arm's direction, and as baselines without random ones.

    Ablation to zero is compared with uniform random directions. Ablation to the mean is compared
    with those that have the activations' covariance, and with the intact model. The means are over
    the intact model's replies, so if it says nothing there is no ablation to the mean.

    Args:
        model: The model and its prompts.
        directions: The model's rows of `DIRECTIONS`.
        settings: The token cap and the number of uniform random directions.
        matching: How many of the other random directions there are, and how they share the prompts.

    Returns:
        The intact and ablated rows of `GENERATIONS`, and their rows of `DISTURBANCE`.
    """
    arms = main_arms(directions.arm)
    own = {arm: found for arm, found in own_directions(directions).items() if arm in arms}
    # All arms have the same uniform vectors, and ablation uses neither their layer nor their sigma.
    uniform = drawn_directions(directions, arms[0], "random", settings.random_directions)
    conditions = [
        *(
            Condition(ZERO_ABLATION, a, a, CONCEPT, d.layer, edit=ablation(d))
            for a, d in own.items()
        ),
        *(Condition(ZERO_ABLATION, n, kind=RANDOM, edit=ablation(d)) for n, d in uniform.items()),
    ]
    intact = model.generate([Condition(INTACT, "none")], settings.max_new_tokens)
    means = mean_activations(model.decoder, model.dialogues, list(intact.text.fillna("")))
    measured: list[dict[str, object]] = []
    if means is not None:
        for arm, direction in own.items():
            drawn = drawn_directions(directions, arm, "covariance", matching.directions)
            more, rows = _to_the_mean(model, intact, means, arm, direction, drawn, matching)
            conditions, measured = conditions + more, measured + rows
    ablated = model.generate(conditions, settings.max_new_tokens)
    table = pd.DataFrame(measured, columns=list(DISTURBANCE.columns))
    return pd.concat([intact, ablated], ignore_index=True), table


def _to_the_mean(
    model: Respondent,
    intact: pd.DataFrame,
    means: np.ndarray,
    arm: str,
    direction: Direction,
    drawn: Mapping[str, Direction],
    settings: MatchingSettings,
) -> tuple[list[Condition], list[dict[str, object]]]:
    """An ablation has no strength to match, so how far each disturbs the model is only measured."""
    real, names, layer = mean_ablation(direction, means), list(drawn), direction.layer
    conditions, rows = [Condition(MEAN_ABLATION, arm, arm, CONCEPT, layer, edit=real)], []
    for prompts, numbers in share_out(len(intact), len(names), settings.per_prompt):
        edits = {names[n]: mean_ablation(drawn[names[n]], means) for n in numbers}
        measure = model.disturbance(intact, prompts, settings.kl_tokens)
        target, *found = measure([real, *edits.values()])
        for (name, edit), kl in zip(edits.items(), found, strict=True):
            random = Condition(
                MEAN_ABLATION, name, arm, RANDOM_COVARIANCE, layer, None, edit, prompts
            )
            conditions.append(random)
            sizes = {"prompts": len(prompts), "kl": kl, "target_kl": target, "used": True}
            rows.append({"model": model.decoder.spec.name, **random.columns, **sizes})
    return conditions, rows
