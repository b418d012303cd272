"""The files that ship with the package: prompts, rubrics, presets and the workflow."""

from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).parent
# A wheel holds the workflow inside the package, and a checkout holds the package in src/.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow/Snakefile").exists() else PACKAGE.parents[1]
PRESETS = WORKFLOW / "presets"


def load_prompts(name: str) -> Any:
    """Read a prompt file.

    Args:
        name: Its path in the package, such as "annotation/sici/rubric.yaml". Write it as one string
            literal: that is how the rerun hash sees which rules use the file.

    Returns:
        What the YAML holds.
    """
    return yaml.safe_load((PACKAGE / name).read_text(encoding="utf-8"))
