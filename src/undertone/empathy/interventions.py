"""Generates a reply to every prompt under every condition: unsteered, steered and ablated."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from undertone.empathy.arms import arms_named, main_arms
from undertone.empathy.conditions import non_degenerate_alphas
from undertone.empathy.dialogue import as_dialogues
from undertone.empathy.facets import CONCEPT, RANDOM, RANDOM_EQUAL_NORM
from undertone.empathy.settings import AblationSettings, SteeringSettings
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Edit
from undertone.steering.degeneration import evaluation_alpha
from undertone.steering.direction import Direction
from undertone.steering.interventions import ablation, addition, generate_replies


@dataclass(frozen=True)
class _Condition:
    """An edit, and the columns of `GENERATIONS` that describe it, in the order of a reply's id."""

    intervention: str
    direction: str
    arm: str | None = None
    kind: str | None = None
    layer: int | None = None
    alpha: float | None = None
    edit: Edit | None = None

    @property
    def columns(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "edit"}


# At α=0 all directions agree, so that reply is generated once.
UNSTEERED = _Condition("none", "none", alpha=0.0)


def sweep(
    decoder: Decoder, prompts: pd.DataFrame, directions: pd.DataFrame, settings: SteeringSettings
) -> pd.DataFrame:
    """Generate a reply for every prompt, direction and strength.

    The arms' own directions come first, because their random directions run at the α used for
    evaluation, which depends on where those replies degenerate.

    Args:
        decoder: The model.
        prompts: The rows of `PROMPTS`.
        directions: The model's rows of `DIRECTIONS`.
        settings: The strengths, the token cap and the number of random directions.

    Returns:
        The unsteered and steered rows of `GENERATIONS`.
    """
    own, arms = _own_directions(directions), arms_named(directions.arm)
    doses = [
        _steering(arm, arm, CONCEPT, direction, alpha)
        for arm, direction in own.items()
        for alpha in settings.alphas
        if alpha
    ]
    steered = _generate(decoder, prompts, [UNSTEERED, *doses], settings.max_new_tokens)
    controls: list[_Condition] = []
    for arm, usable in non_degenerate_alphas(steered).items():
        alphas = [evaluation_alpha(usable), *(settings.random_alphas if arms[arm].is_main else [])]
        randoms = _random_directions(directions, arm, settings.random_directions)
        controls += _random_steering(arm, own[arm].sigma, randoms, alphas)
    if not controls:
        return steered
    random = _generate(decoder, prompts, controls, settings.max_new_tokens)
    return pd.concat([steered, random], ignore_index=True)


def ablate(
    decoder: Decoder, prompts: pd.DataFrame, directions: pd.DataFrame, settings: AblationSettings
) -> pd.DataFrame:
    """Generate replies without each main arm's direction, and as a baseline without random ones.

    Args:
        decoder: The model.
        prompts: The rows of `PROMPTS`.
        directions: The model's rows of `DIRECTIONS`.
        settings: The token cap and the number of random directions.

    Returns:
        The ablated rows of `GENERATIONS`.
    """
    own, arms = _own_directions(directions), main_arms(directions.arm)
    # All arms have the same random vectors, and ablation uses neither their layer nor their sigma.
    randoms = _random_directions(directions, arms[0], settings.random_directions)
    conditions = [
        *(_Condition("ablate", a, a, CONCEPT, own[a].layer, edit=ablation(own[a])) for a in arms),
        *(_Condition("ablate", name, kind=RANDOM, edit=ablation(d)) for name, d in randoms.items()),
    ]
    return _generate(decoder, prompts, conditions, settings.max_new_tokens)


def _own_directions(directions: pd.DataFrame) -> dict[str, Direction]:
    return _by_name(directions[directions.direction == directions.arm])


def _random_directions(directions: pd.DataFrame, arm: str, count: int) -> dict[str, Direction]:
    return _by_name(directions[(directions.arm == arm) & (directions.direction != arm)].head(count))


def _by_name(rows: pd.DataFrame) -> dict[str, Direction]:
    return {row.direction: Direction(row.vector, row.layer, row.sigma) for row in rows.itertuples()}


def _steering(name: str, arm: str, kind: str, direction: Direction, alpha: float) -> _Condition:
    return _Condition("steer", name, arm, kind, direction.layer, alpha, addition(direction, alpha))


def _random_steering(
    arm: str, arms_sigma: float, randoms: Mapping[str, Direction], alphas: Sequence[float]
) -> Iterator[_Condition]:
    """Yield each random direction at each strength, by its own sigma and then by the arm's."""
    for alpha in sorted({alpha for alpha in alphas if alpha and not math.isnan(alpha)}):
        for name, random in randoms.items():
            yield _steering(name, arm, RANDOM, random, alpha)
            yield _steering(name, arm, RANDOM_EQUAL_NORM, replace(random, sigma=arms_sigma), alpha)


def _generate(
    decoder: Decoder, prompts: pd.DataFrame, conditions: Sequence[_Condition], cap: int
) -> pd.DataFrame:
    edits = [condition.edit for condition in conditions]
    replies = generate_replies(decoder, as_dialogues(prompts, "reply"), edits, cap)
    rows = [
        {"model": decoder.spec.name, **condition.columns, "prompt_id": prompt_id}
        for prompt_id in prompts.prompt_id
        for condition in conditions
    ]
    ids = ["/".join(str(value) for value in row.values() if value is not None) for row in rows]
    table = pd.DataFrame(rows).assign(generation_id=ids).join(replies)
    return table.astype({"alpha": float, "layer": "Int64"})
