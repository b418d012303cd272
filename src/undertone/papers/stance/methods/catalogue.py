"""Finds the methods, by a built-in one's name or in a user's file."""

import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from undertone.errors import InputError
from undertone.papers.stance.methods.desk import Desk, PerItem
from undertone.papers.stance.methods.prompt_file import read_prompt_method
from undertone.papers.stance.methods.voting import model_vote, self_consistency
from undertone.papers.stance.prediction import BASELINE
from undertone.papers.stance.settings import BUILT_IN
from undertone.resources import PACKAGE

PROMPT_FILES = "papers/stance/prompts/methods/*.yaml"
FUNCTIONS = {"self_consistency": self_consistency, "model_vote": model_vote}


@dataclass(frozen=True)
class Method:
    """One way to have a model predict stance.

    Attributes:
        name: Its name in the tables.
        family: The group of methods that the figure shows it in.
        run: Takes a desk, and returns a label or None for each item.
    """

    name: str
    family: str
    run: Callable[[Desk], PerItem]


def load_methods(names: Sequence[str], own: Sequence[Path]) -> list[Method]:
    """Load the methods of a run.

    Args:
        names: The built-in methods.
        own: The user's YAML and Python files. Each is a method, which has the file's name.

    Returns:
        The built-in methods in the given order, and then the user's.

    Raises:
        InputError: A file's name is taken, or it holds no method.
    """
    files = (path for path in PACKAGE.glob(PROMPT_FILES) if path.stem in names)
    built_in = {path.stem: _from_file(path) for path in files}
    built_in |= {name: Method(name, "several voices", run) for name, run in FUNCTIONS.items()}
    taken = {BASELINE, *BUILT_IN}
    for path in own:
        if path.stem in taken:
            raise InputError(f"{path}: there is a method '{path.stem}' already. Rename the file.")
        taken.add(path.stem)
    return [*(built_in[name] for name in names), *map(_from_file, own)]


def _from_file(path: Path) -> Method:
    if path.suffix.casefold() != ".py":
        method = read_prompt_method(path)
        return Method(path.stem, method.family, method)
    if not callable(run := runpy.run_path(str(path)).get("method")):
        raise InputError(f"{path} must define a function `method(desk)`; see docs/stance.md.")
    return Method(path.stem, "own", run)
