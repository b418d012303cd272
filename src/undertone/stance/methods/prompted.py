"""A method that is a prompt file: notes that the model writes in turn, and then its answer."""

from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field, ValidationError

from undertone.errors import InputError
from undertone.section import Section
from undertone.stance.methods.desk import Column, Desk, slots_of
from undertone.stance.methods.slots import SLOTS

Template = Annotated[str, Field(min_length=1)]


class Prompted(Section):
    family: str = "own"
    notes: dict[str, Template] = Field(default_factory=dict)
    answer: Template

    def __call__(self, desk: Desk, draw: int | None = None) -> Column:
        """Each note is a slot of the prompts after it."""
        notes: dict[str, Column] = {}
        for name, template in self.notes.items():
            notes[name] = desk.write(template, draw, **notes)
        return desk.decide(self.answer, **notes)

    def slots(self) -> set[str]:
        """Those that its prompts name. One that does not exist by then is an error."""
        known, named = list(SLOTS), set()
        for name, template in self.notes.items():
            if name in {*known, "draw", "template"} or not name.isidentifier():
                raise InputError(f"a note cannot be called '{name}'. Give it another, one word.")
            named.update(slots_of(template, known))
            known.append(name)
        return named.union(slots_of(self.answer, known))


def read_prompted(path: Path) -> Prompted:
    try:
        method = Prompted.model_validate(yaml.safe_load(path.read_bytes()))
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
