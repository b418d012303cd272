"""The progress bar of every long loop, in a terminal, a log or a notebook."""

from collections.abc import Iterable
from typing import Any

from tqdm.auto import tqdm

QUIET_SECONDS = 2  # a loop that ends sooner shows nothing


def progress(
    steps: Iterable[Any] | None, label: str, unit: str, total: int | None = None
) -> "tqdm[Any]":
    """Wrap a loop's steps in a bar. Without steps, `update` moves it towards `total`."""
    return tqdm(steps, label, total, unit=unit, delay=QUIET_SECONDS)
