"""Exports the facets' directions, and lists the lines that put an exported vector to use."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from undertone.papers.empathy.directions import own_directions
from undertone.papers.empathy.tables import EXPORTS
from undertone.steering.direction import Direction
from undertone.steering.export import export, usage, with_evidence

EVIDENCE = ["instrument", "contrast", "value", "ci_low", "ci_high", "n"]
CONTRASTS = ["change", "over_random_matched", "over_prompting"]


def export_facets(
    directions: pd.DataFrame,
    probes: pd.DataFrame,
    effects: pd.DataFrame,
    records: Mapping[str, Mapping[str, Any]],
    folder: Path,
) -> pd.DataFrame:
    """Write the vector of each facet's main arm, with its effect on that facet's scores inside.

    Args:
        directions: Every model's rows of `DIRECTIONS`.
        probes: The rows of `PROBES`, for each model's depth.
        effects: The rows of `EFFECTS`.
        records: What the tables record of each model.
        folder: Where each model gets a folder.

    Returns:
        The rows of `EXPORTS`. An arm that degenerates at every strength is not exported.
    """
    folder.mkdir(parents=True, exist_ok=True)
    rows: list[tuple[object, ...]] = []
    usable = effects[(effects.arm == effects.facet) & effects.contrast.isin(CONTRASTS)]
    for (model, facet), own in usable.dropna(subset="alpha").groupby(["model", "arm"], sort=False):
        direction = replace(
            own_directions(directions[directions.model == model])[facet],
            model_id=records[model]["id"],
            revision=records[model]["revision"],
            depth=probes.layer[probes.model == model].nunique(),
        )
        direction = with_evidence(direction, own.alpha.iloc[0], own[EVIDENCE])
        export(direction, folder / model, facet)
        rows += export_rows(model, facet, direction)
    return pd.DataFrame(rows, columns=list(EXPORTS.columns))


def export_rows(model: str, stem: str, direction: Direction) -> Iterator[tuple[object, ...]]:
    """Yield the rows of `EXPORTS` for `direction` of `model`, whose files are called `stem`."""
    for program, (file, lines) in usage(direction, stem).items():
        yield model, program, f"export/{model}/{file}", direction.layer, direction.alpha, lines
