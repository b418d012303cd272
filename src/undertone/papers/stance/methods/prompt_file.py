"""Methods that are written as a YAML file of prompts."""

from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field, ValidationError

from undertone.errors import InputError
from undertone.papers.stance.methods.desk import Desk, PerItem, slots_in
from undertone.papers.stance.methods.slots import SLOTS
from undertone.section import Section

Template = Annotated[str, Field(min_length=1)]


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
        """Return each item's label from `desk`, with greedy notes or else those of this `draw`."""
        notes: dict[str, PerItem] = {}
        for name, template in self.notes.items():
            notes[name] = desk.write(template, draw, **notes)
        return desk.decide(self.answer, **notes)

    def slots(self) -> set[str]:
        """Return the slots that the prompts name, and refuse one that does not exist by then."""
        known, named = list(SLOTS), set()
        for name, template in self.notes.items():
            if name in {*known, "draw", "template"} or not name.isidentifier():
                raise InputError(f"a note cannot be called '{name}'. Give it another, one word.")
            named.update(slots_in(template, known))
            known.append(name)
        return named.union(slots_in(self.answer, known))


def read_prompt_method(path: Path) -> PromptMethod:
    """Return the method in the YAML file at `path`, after checking its keys and slots."""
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
