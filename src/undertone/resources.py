"""The files that ship with the package: prompts, rubrics, presets and the workflow."""

from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).parent
# A wheel holds the workflow inside the package, and a checkout holds the package in src/.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow/Snakefile").exists() else PACKAGE.parents[1]
PRESETS = WORKFLOW / "presets"


def load_prompts(name: str) -> Any:
    """Read a YAML file of the package, such as "annotation/sici/rubric.yaml".

    Write its path as one string literal: that is how the rerun hash sees which rules use it.
    """
    return yaml.safe_load((PACKAGE / name).read_text(encoding="utf-8"))
