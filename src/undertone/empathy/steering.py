"""The steering sweep: every prompt under every direction and strength."""

from dataclasses import asdict, dataclass

import pandas as pd

from undertone.empathy.dialogue import as_dialogues
from undertone.empathy.settings import SteeringSettings
from undertone.models.decoder import Addition, Decoder
from undertone.models.interface import Decoding


@dataclass(frozen=True)
class Condition:
    intervention: str
    direction: str
    alpha: float
    addition: Addition | None


def conditions(directions: pd.DataFrame, alphas: list[float]) -> list[Condition]:
    """Add α·σ·(unit direction). At α=0 all directions agree, so that reply is generated once."""
    return [Condition("none", "none", 0.0, None)] + [
        Condition(
            "steer", row.direction, alpha, Addition(row.layer, alpha * row.sigma * row.vector)
        )
        for row in directions.itertuples()
        for alpha in alphas
        if alpha != 0
    ]


def sweep(
    decoder: Decoder, prompts: pd.DataFrame, directions: pd.DataFrame, settings: SteeringSettings
) -> pd.DataFrame:
    """All conditions go to the decoder together, so that batches are full and need no padding."""
    grid = [
        (prompt_id, dialogue, condition)
        for prompt_id, dialogue in zip(
            prompts.prompt_id, as_dialogues(prompts, "reply"), strict=True
        )
        for condition in conditions(directions, settings.alphas)
    ]
    replies = decoder.steer(
        [dialogue for _, dialogue, _ in grid],
        [condition.addition for _, _, condition in grid],
        Decoding(settings.max_new_tokens),
    )
    return pd.DataFrame(
        _identity(decoder.spec.name, condition, prompt_id) | asdict(reply)
        for (prompt_id, _, condition), reply in zip(grid, replies, strict=True)
    )


def _identity(model: str, condition: Condition, prompt_id: str) -> dict[str, object]:
    columns: dict[str, object] = {
        "model": model,
        "intervention": condition.intervention,
        "direction": condition.direction,
        "layer": condition.addition.layer if condition.addition else None,
        "alpha": condition.alpha,
        "prompt_id": prompt_id,
    }
    parts = (str(value) for value in columns.values() if value is not None)
    return {"generation_id": "/".join(parts), **columns}
