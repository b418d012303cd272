"""Reads all of the user's stance tables before a run, so that an error stops it at its start."""

from typing import NamedTuple

from undertone.errors import InputError
from undertone.inputs.settings import OwnSettings, TableName
from undertone.papers.stance.methods.passages import read_passages
from undertone.papers.stance.own import (
    read_every_item,
    read_predictions,
    read_ratings,
    read_training,
)

TABLES: tuple[TableName, ...] = (
    "stance",
    "predictions",
    "stance_training",
    "stance_ratings",
    "passages",
)


class CheckedFiles(NamedTuple):
    """What the user's stance tables hold.

    Attributes:
        has_gold_labels: Whether the run's items have any gold label, as the corpora's do.
        notes: Sentences on how each table was read.
    """

    has_gold_labels: bool
    notes: list[str]


def check_files(own: OwnSettings) -> CheckedFiles:
    """Read each of the user's stance tables.

    Args:
        own: The setting `own`.

    Returns:
        What they hold.

    Raises:
        InputError: A table cannot be used, or there are predictions and no gold labels.
    """
    files = {name: file for name in TABLES if (file := own.file(name))}
    items = read_every_item(files["stance"], own.stance_target) if own.stance else None
    if own.predictions:
        read_predictions(files["predictions"], items)
    if own.stance_training:
        read_training(files["stance_training"], own.stance_target)
    if own.stance_ratings and items is not None:
        read_ratings(files["stance_ratings"], items)
    if own.passages:
        read_passages(files["passages"], items)
    has_gold_labels = items is None or bool(items.label.notna().any())
    if own.predictions and not has_gold_labels:
        raise InputError(
            f"{own.stance} has no gold label, so own.predictions cannot be scored. Add a column "
            "`label`, or name yours: own: {columns: {stance: {label: <its header>}}}."
        )
    return CheckedFiles(has_gold_labels, [note for file in files.values() for note in file.notes])
