"""Every prompt under every condition: unsteered, steered and ablated."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass

import pandas as pd

from undertone.empathy.degeneration import reading_alpha, sound_alphas, unique_ratio
from undertone.empathy.dialogue import as_dialogues
from undertone.empathy.facets import CONCEPT, RANDOM, RANDOM_EQUAL_NORM, is_main
from undertone.empathy.settings import AblationSettings, SteeringSettings
from undertone.models.interface import Decoding
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Ablation, Addition, Edit


@dataclass(frozen=True)
class Condition:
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
UNSTEERED = Condition("none", "none", alpha=0.0)


def sweep(
    decoder: Decoder, prompts: pd.DataFrame, directions: pd.DataFrame, settings: SteeringSettings
) -> pd.DataFrame:
    """The arms come first, because their random directions follow the strength that is read."""
    own = directions[directions.direction == directions.arm]
    doses = [
        _steering(row, CONCEPT, alpha, row.sigma)
        for _, row in own.iterrows()
        for alpha in settings.alphas
        if alpha
    ]
    steered = _generate(decoder, prompts, [UNSTEERED, *doses], settings.max_new_tokens)
    controls = [
        condition
        for arm, sound in sound_alphas(steered).items()
        for condition in _random_steering(directions, arm, reading_alpha(sound), settings)
    ]
    if not controls:
        return steered
    random = _generate(decoder, prompts, controls, settings.max_new_tokens)
    return pd.concat([steered, random], ignore_index=True)


def ablate(
    decoder: Decoder, prompts: pd.DataFrame, directions: pd.DataFrame, settings: AblationSettings
) -> pd.DataFrame:
    """Remove each facet's direction at its residualised peak, and as a baseline random ones."""
    own = directions[(directions.direction == directions.arm) & directions.arm.map(is_main)]
    conditions = [
        Condition("ablate", row.arm, row.arm, CONCEPT, row.layer, edit=Ablation(row.vector))
        for row in own.itertuples()
    ] + [
        Condition("ablate", row.direction, kind=RANDOM, edit=Ablation(row.vector))
        for row in _randoms(directions, own.arm.iloc[0], settings.random_directions).itertuples()
    ]
    return _generate(decoder, prompts, conditions, settings.max_new_tokens)


def _steering(row: pd.Series, kind: str, alpha: float, sigma: float) -> Condition:
    """Add α·σ·(unit direction)."""
    addition = Addition(row.layer, alpha * sigma * row.vector)
    return Condition("steer", row.direction, row.arm, kind, row.layer, alpha, addition)


def _random_steering(
    directions: pd.DataFrame, arm: str, read_at: float, settings: SteeringSettings
) -> Iterator[Condition]:
    band = settings.random_alphas if is_main(arm) else []
    arms_sigma = directions.sigma[directions.direction == arm].item()
    for alpha in sorted({a for a in (read_at, *band) if a and not math.isnan(a)}):
        for _, row in _randoms(directions, arm, settings.random_directions).iterrows():
            yield _steering(row, RANDOM, alpha, row.sigma)
            yield _steering(row, RANDOM_EQUAL_NORM, alpha, arms_sigma)


def _randoms(directions: pd.DataFrame, arm: str, count: int) -> pd.DataFrame:
    return directions[(directions.arm == arm) & (directions.direction != arm)].head(count)


def _generate(
    decoder: Decoder, prompts: pd.DataFrame, conditions: Sequence[Condition], cap: int
) -> pd.DataFrame:
    """All conditions go to the decoder together, so that batches are full and need no padding."""
    dialogues = dict(zip(prompts.prompt_id, as_dialogues(prompts, "reply"), strict=True))
    grid = [(prompt_id, condition) for prompt_id in dialogues for condition in conditions]
    replies = decoder.steer(
        [dialogues[prompt_id] for prompt_id, _ in grid], [c.edit for _, c in grid], Decoding(cap)
    )
    rows = []
    for (prompt_id, condition), reply in zip(grid, replies, strict=True):
        names = {"model": decoder.spec.name, **condition.columns, "prompt_id": prompt_id}
        rows.append(
            {
                "generation_id": "/".join(str(v) for v in names.values() if v is not None),
                **names,
                **asdict(reply),
                "unique_ratio": unique_ratio(decoder.tokens(reply.text or "")),
            }
        )
    return pd.DataFrame(rows).astype({"alpha": float, "tokens": "Int64", "layer": "Int64"})
