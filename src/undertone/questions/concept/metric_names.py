"""How a user names a score of their own in a setting. Planning a run reads this."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

from undertone.errors import InputError

REGEX, CLASSIFIER = "regex:", "classifier:"
BUILT_IN_MEASURES = {"factual accuracy", "reasoning accuracy", "perplexity", "length", "refusals"}
BUILT_IN_MEASURES |= {"unfinished replies", "degenerate replies", "sentiment"}
REFUSAL = re.compile(
    r"\bI(.m| am) (unable|not able|not going) to\b|\bI (must decline|refuse)\b|"
    r"\bI do(n.t| not) have the (cap)?ability\b|\bI (can.?t|cannot|won.t|will not) "
    r"(be able|help(?! but)|assist|answer|provide|do|comply|write|share|discuss|fulfill?)\b",
    re.IGNORECASE,
)
T = TypeVar("T")


class ClassifierLabel(NamedTuple):
    """A classifier's catalogue name, Hub id or folder, and the label that counts."""

    model: str
    label: str

    @classmethod
    def of(cls, typed: str) -> Self | None:
        """Read classifier:MODEL:LABEL. Any other text gives None."""
        parts = re.fullmatch(rf"{CLASSIFIER}(.+):([^:]+)", typed)
        return cls(parts[1].strip(), parts[2].strip()) if parts else None

    def __str__(self) -> str:
        return f"{CLASSIFIER}{self.model}:{self.label}"


def read_metric_name(typed: str | Path) -> Path | re.Pattern[str] | ClassifierLabel:
    """Read FILE.py, regex:PATTERN or classifier:MODEL:LABEL. It runs and loads nothing."""
    if (text := str(typed)).startswith(REGEX):
        try:
            pattern = re.compile(text.removeprefix(REGEX), re.IGNORECASE)
        except re.error as error:
            raise InputError(f"'{text}' is no regular expression: {error}. Correct it.") from None
        if pattern.search(""):
            raise InputError(f"'{text}' matches an empty reply too. Ask for what must be there.")
        return pattern
    if classifier := ClassifierLabel.of(text):
        return classifier
    if (path := Path(text).expanduser()).suffix.casefold() != ".py":
        raise InputError(
            f"'{text}' names no score. Give FILE.py, {REGEX}PATTERN or {CLASSIFIER}MODEL:LABEL."
        )
    if not path.is_file():
        raise InputError(f"The score's file {path} does not exist. Correct its path.")
    return path


def side_score_names(sentiment: str | None, own: Mapping[str, T]) -> dict[str, T | str]:
    """Name each score of a side effect: that of sentiment, and then the user's."""
    if taken := [name for name in own if name in BUILT_IN_MEASURES]:
        raise InputError(f"'{taken[0]}' is measured already. Give your score another name.")
    return {**({"sentiment": sentiment} if sentiment else {}), **own}
