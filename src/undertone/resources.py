"""Prompts, rubrics and other text that ships in the package."""

from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).parent


def load_prompts(name: str) -> Any:
    """Read a prompt file, such as "stance/prompts/rubric.yaml".

    Give the name as one string literal: that is how `fingerprint` sees which rules use the file.
    """
    return yaml.safe_load((PACKAGE / name).read_text(encoding="utf-8"))
