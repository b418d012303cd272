"""The list of studies. Each is declared in its own package's `study.py`."""

from pkgutil import resolve_name
from typing import Any

from undertone.study import Study

NAMES = ("empathy", "stance", "threads")

STUDIES: dict[str, Study[Any]] = {
    name: resolve_name(f"undertone.{name}.study:STUDY") for name in NAMES
}
