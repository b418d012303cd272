"""From names and the user's files to methods."""

import runpy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from undertone.errors import InputError
from undertone.resources import PACKAGE
from undertone.stance.methods.desk import Column, Desk
from undertone.stance.methods.prompted import read_prompted
from undertone.stance.methods.voting import model_vote, self_consistency
from undertone.stance.prediction import BASELINE
from undertone.stance.settings import BUILT_IN

PROMPT_FILES = "stance/prompts/methods/*.yaml"
FUNCTIONS = {"self_consistency": self_consistency, "model_vote": model_vote}


@dataclass(frozen=True)
class Method:
    name: str
    family: str
    run: Callable[[Desk], Column]


def load_methods(names: Sequence[str], own: Sequence[Path]) -> list[Method]:
    """The built-in methods in `names`, and then one for each file, which bears its name."""
    built_in = {path.stem: _from_file(path) for path in PACKAGE.glob(PROMPT_FILES)}
    built_in |= {name: Method(name, "several voices", run) for name, run in FUNCTIONS.items()}
    taken = {BASELINE, *BUILT_IN}
    for path in own:
        if path.stem in taken:
            raise InputError(f"{path}: there is a method '{path.stem}' already. Rename the file.")
        taken.add(path.stem)
    return [*(built_in[name] for name in names), *map(_from_file, own)]


def _from_file(path: Path) -> Method:
    if path.suffix.casefold() != ".py":
        prompted = read_prompted(path)
        return Method(path.stem, prompted.family, prompted)
    if not callable(run := runpy.run_path(str(path)).get("method")):
        raise InputError(f"{path} must define a function `method(desk)`; see docs/stance.md.")
    return Method(path.stem, "own", run)
