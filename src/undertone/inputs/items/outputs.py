"""Turns what a classifier returns in Python into a table of predictions."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.items.confidence import AS_IT_IS
from undertone.inputs.items.labels import Labels


def as_table(outputs: Any, labels: Labels, name: str) -> pd.DataFrame:
    """Tabulate labels, probabilities, or the output of a transformers pipeline, a row an item.

    `name` is what an error calls the argument.
    """
    if isinstance(outputs, Mapping | set) or not isinstance(outputs, Iterable):
        raise InputError(f"`{name}` must be a data frame, a file, or a list of labels.")
    rows = outputs.tolist() if hasattr(outputs, "tolist") else list(outputs)
    match next((row for row in rows if row is not None), None):
        case {"label": _, "score": _}:
            return _best(row and [row] for row in rows)
        case [{"label": _, "score": _}, *_]:
            return _best(rows)
        case {"labels": _, "scores": _}:
            return _best(row and list(map(_scored, row["labels"], row["scores"])) for row in rows)
        case [float(), *rest]:
            if set(labels.spellings) != set(map(str, range(len(rest) + 1))):
                raise InputError(
                    f"`{name}` does not say which label each probability is for. Name them, as in "
                    "pd.DataFrame(probabilities, columns=model.classes_)."
                )
            return pd.DataFrame(np.array(rows)).add_prefix("p_")
    return pd.DataFrame({"prediction": ["" if each is None else each for each in rows]})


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
