"""Turns what a classifier returns in Python into a table of predictions."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from undertone.errors import InputError
from undertone.inputs.items.confidence import AS_IT_IS
from undertone.inputs.items.labels import Labels


def as_table(outputs: Any, labels: Labels, name: str) -> pd.DataFrame:
    """Tabulate labels, probabilities, or the output of a transformers pipeline, a row an item.

    `name` is what an error calls the argument.
    """
    outputs = _plain(outputs)
    if isinstance(outputs, Mapping | set) or not isinstance(outputs, Iterable):
        raise InputError(f"`{name}` must be a data frame, a file, or a list of labels.")
    rows = list(map(_plain, outputs))
    known = [row for row in rows if row is not None]
    if len({(isinstance(row, list), isinstance(row, dict)) for row in known}) > 1:
        raise InputError(f"`{name}` mixes kinds of output. Give every item's in the same form.")
    is_share = [isinstance(row, float) and 0 < row < 1 for row in known]
    if any(is_share) and labels.meaning(str(known[is_share.index(True)])) is None:  # of the label 1
        return _by_position([None if row is None else [1 - row, row] for row in rows], labels, name)
    match next(iter(known), None):
        case {"label": _, "score": _}:
            return _best(row and [row] for row in rows)
        case [{"label": _, "score": _}, *_]:
            return _best(rows)
        case {"labels": _, "scores": _}:
            return _best(row and list(map(_scored, row["labels"], row["scores"])) for row in rows)
        case [_] if all(len(row) == 1 for row in known):
            return as_table([row and row[0] for row in rows], labels, name)
        case [float() | int(), *_]:
            return _by_position(rows, labels, name)
    return pd.DataFrame({"prediction": ["" if each is None else each for each in rows]})


def _plain(value: Any) -> Any:
    """Turn an array or a tensor into lists, and any kind of missing value into None."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else value


def _by_position(rows: list[Any], labels: Labels, name: str) -> pd.DataFrame:
    """Tabulate probabilities without names, which are those of the labels 0, 1 and so on."""
    shares = pd.DataFrame([dict(enumerate(row or [])) for row in rows])
    if {labels.meaning(str(n)) for n in shares} != set(labels.spellings):
        raise InputError(
            f"`{name}` does not say which label each probability is for. Name them, as in "
            "pd.DataFrame(probabilities, columns=model.classes_)."
        )
    return shares.add_prefix("p_")


def _scored(label: str, score: float) -> dict[str, Any]:
    return {"label": label, "score": score}


def _best(rows: Iterable[list[dict[str, Any]] | None]) -> pd.DataFrame:
    """Give each row's best label with its score, and all scores if every row has all."""
    scores = pd.DataFrame([{each["label"]: each["score"] for each in row or []} for row in rows])
    known = scores.dropna(how="all")
    best = pd.DataFrame({"prediction": known.idxmax(axis=1), AS_IT_IS: known.max(axis=1)})
    best = best.reindex(scores.index).fillna({"prediction": ""})
    is_whole = known.notna().all(axis=None) and scores.shape[1] > 1
    return best[["prediction"]].join(scores.add_prefix("p_")) if is_whole else best
