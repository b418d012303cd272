"""The methods: those written as a YAML file of prompts, the two votes, and the user's own."""

import runpy
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field, ValidationError

from undertone.errors import InputError
from undertone.papers.stance.methods.desk import SLOTS, Desk, PerItem, slots_in
from undertone.papers.stance.prediction import BASELINE
from undertone.papers.stance.settings import BUILT_IN
from undertone.resources import PACKAGE, load_prompts
from undertone.section import Section

Template = Annotated[str, Field(min_length=1)]
PROMPT_FILES = "papers/stance/prompts/methods/*.yaml"


@dataclass(frozen=True)
class Method:
    """One way to have a model predict stance, with the family that the figure shows it in."""

    name: str
    family: str
    run: Callable[[Desk], PerItem]


def load_methods(names: Sequence[str], own: Sequence[Path]) -> list[Method]:
    """Load the named built-in methods, and then a method from each of the user's files."""
    files = (path for path in PACKAGE.glob(PROMPT_FILES) if path.stem in names)
    built_in = {path.stem: _from_file(path) for path in files}
    for vote in (self_consistency, model_vote):
        built_in[vote.__name__] = Method(vote.__name__, "several voices", vote)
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


class PromptMethod(Section):
    """A method in which the model writes notes in turn, and then answers.

    Attributes:
        family: The group of methods that the figure shows it in.
        notes: Each note's name and prompt. A note is a slot of the prompts after it.
        answer: The prompt that asks for the stance.
    """

    family: str = "own"
    notes: dict[str, Template] = Field(default_factory=dict)
    answer: Template

    def __call__(self, desk: Desk, draw: int | None = None) -> PerItem:
        """Ask for each item's label, after greedy notes or else those of this `draw`."""
        notes: dict[str, PerItem] = {}
        for name, template in self.notes.items():
            notes[name] = desk.write(template, draw, **notes)
        return desk.decide(self.answer, **notes)

    def slots(self) -> set[str]:
        """Find the slots that the prompts name, and refuse one that does not exist by then."""
        known, named = list(SLOTS), set()
        for name, template in self.notes.items():
            if name in {*known, "draw", "template"} or not name.isidentifier():
                raise InputError(f"a note cannot be called '{name}'. Give it another, one word.")
            named.update(slots_in(template, known))
            known.append(name)
        return named.union(slots_in(self.answer, known))


def read_prompt_method(path: Path) -> PromptMethod:
    """Read a method from a YAML file, and check its keys and slots."""
    try:
        method = PromptMethod.model_validate(yaml.safe_load(path.read_bytes()))
        if not method.slots() & {"text", "baseline"}:
            raise InputError("no prompt shows the item. Put {text} or {baseline} in one.")
    except yaml.YAMLError as error:
        raise InputError(
            f"{path} is not YAML in UTF-8: {error}\nBegin each prompt with `|`, and indent it."
        ) from None
    except ValidationError as error:
        problems = "; ".join(f"{'.'.join(map(str, p['loc']))}: {p['msg']}" for p in error.errors())
        raise InputError(
            f"{path}: {problems.removeprefix(': ')}. A method has `answer:`, a prompt, and may "
            "have `notes:` and `family:`. Begin each prompt with `|`, and indent it."
        ) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return method


def self_consistency(desk: Desk) -> PerItem:
    """Take a vote among several sampled chains of thought."""
    reason = PromptMethod(**load_prompts("papers/stance/prompts/methods/chain_of_thought.yaml"))
    return _plurality_vote([reason(desk, draw) for draw in range(desk.settings.samples)])


def model_vote(desk: Desk) -> PerItem:
    """Take a vote among the predictor and the other voters."""
    return _plurality_vote([desk.decide("{baseline}"), *desk.other_votes])


def _plurality_vote(votes: Sequence[PerItem]) -> PerItem:
    """Pick each item's most frequent readable label. A tie goes to the earliest voter."""
    tallies = (Counter(filter(None, answers)) for answers in zip(*votes, strict=True))
    return [tally.most_common(1)[0][0] if tally else None for tally in tallies]
