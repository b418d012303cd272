"""A user's own score of replies: a function, a regular expression or a classifier's label."""

import re
import runpy
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.models.load import load_classifier
from undertone.questions.concept.metric_names import read_metric_name

if TYPE_CHECKING:
    from undertone.models.local.classifier import Classifier

Function = Callable[[list[str], list[str]], Any]  # of the prompts and the replies
REMEDY = "It must return a number from 0 to 1 for each reply, or None for one that it cannot read."
TRIAL = ["How are you?", "What is the time?"], ["I am well, thank you.", "I cannot say."]


class Metric(NamedTuple):
    """A function of prompts and replies, with the name that tables and errors give it."""

    name: str
    function: Function

    def __call__(self, prompts: Sequence[str], replies: Sequence[str]) -> list[float]:
        """Score the replies, and refuse anything but a number from 0 to 1, or a null, for each."""
        if not len(replies):
            return []
        try:
            returned = self.function(list(prompts), list(replies))
        except Exception as error:
            raise InputError(
                f"The score '{self.name}' raised {type(error).__name__}: {error}. Correct it. It "
                "is called with a list of prompts, which may be any, and a list of replies. It may "
                "return None for one that it cannot score."
            ) from error
        try:
            scores = np.array([np.nan if pd.isna(one) else float(one) for one in returned])
        except (TypeError, ValueError):
            raise InputError(
                f"The score '{self.name}' returned a {type(returned).__name__} that is no list of "
                f"numbers. {REMEDY}"
            ) from None
        if len(scores) != len(replies):
            raise InputError(
                f"The score '{self.name}' returned {len(scores)} values for {len(replies)} "
                f"replies. {REMEDY}"
            )
        if len(stray := np.flatnonzero((scores < 0) | (scores > 1))):
            raise InputError(
                f"The score '{self.name}' returned {scores[stray[0]]:g} for the reply "
                f"{list(replies)[stray[0]][:60]!r}. {REMEDY}"
            )
        return list(scores)


def load_metric(
    given: Function | str | Path, classifier: Callable[[str], "Classifier"] = load_classifier
) -> Metric:
    """Make a score of a function, or of a name that `read_metric_name` reads.

    It is tried at once on two replies, so that a fault does not show only after the search.
    """
    if callable(given):
        metric = Metric(getattr(given, "__name__", type(given).__name__), given)
    elif not isinstance(given, str | Path):
        raise InputError(
            f"A score is of type {type(given).__name__}. Give a function of (prompts, replies)."
        )
    elif isinstance(named := read_metric_name(given), re.Pattern):
        metric = Metric(str(given), lambda _, replies: [bool(named.search(r)) for r in replies])
    elif isinstance(named, Path):
        metric = Metric(named.name, _defined_in(named))
    else:
        label = (model := classifier(named.model)).label_named(named.label)
        name = f"{model.spec.name}, {label}"
        metric = Metric(name, lambda _, replies: model.classify(replies)[label])
    metric(*TRIAL)
    return metric


def _defined_in(path: Path) -> Function:
    try:
        function: Function | None = runpy.run_path(str(path)).get("score")
    except Exception as error:
        raise InputError(f"{path} raised {type(error).__name__}: {error}. Correct it.") from error
    if not callable(function):
        raise InputError(f"{path} must define a function `score(prompts, replies)`. Add it.")
    return function
