"""What a method works with: the predictor, and what may be said of each item. No gold label."""

from collections.abc import Sequence
from string import Formatter

import pandas as pd

from undertone.annotation.rating import fill
from undertone.errors import InputError
from undertone.models.interface import Decoding, LanguageModel, Prompt
from undertone.stance.prediction import choose_stance
from undertone.stance.settings import NoteSettings
from undertone.status import Status

Column = Sequence[str | None]  # a value for each item; None where a step before it failed
DRAWS_PER_SEED = 1000


class Desk:
    """`write` and `decide` fill a template for every item, and call the model once for each.

    A template may name the columns of `slots` and the keywords that come with it. An item that
    lacks one of them is not asked about, and keeps the status of the step that failed.
    """

    def __init__(
        self,
        model: LanguageModel,
        slots: pd.DataFrame,
        ballots: Sequence[Column],
        settings: NoteSettings,
        seed: int,
    ) -> None:
        self.model, self.slots, self.ballots, self.settings = model, slots, ballots, settings
        self.first_draw = seed * DRAWS_PER_SEED
        self.faults: dict[int, Status] = {}
        self.cut_notes = [0] * len(slots)
        self.named: set[str] = set()

    def write(self, template: str, draw: int | None = None, **notes: Column) -> Column:
        """A free reply: greedy, or else the sampled draw of that number."""
        how = (0.0, 0) if draw is None else (self.settings.temperature, self.first_draw + draw)
        decoding = Decoding(self.settings.max_new_tokens, *how, keep_cut=True)
        rows, prompts = self._prompts(template, notes)
        replies = self.model.generate(prompts, decoding)
        for row, reply in zip(rows, replies, strict=True):
            self.cut_notes[row] += reply.status == Status.TRUNCATED
        return self._column(rows, [(reply.text, reply.status) for reply in replies])

    def decide(self, template: str, **notes: Column) -> Column:
        """favor, against or none."""
        rows, prompts = self._prompts(template, notes)
        return self._column(rows, choose_stance(self.model, prompts))

    def _prompts(self, template: str, notes: dict[str, Column]) -> tuple[list[int], list[Prompt]]:
        known = self.slots.reset_index(drop=True).assign(**notes)
        self.named.update(named := slots_of(template, list(known)))
        whole = known.dropna(subset=named)
        for row in known.index.difference(whole.index):
            self.faults.setdefault(row, Status.NO_TEXT)
        return list(whole.index), fill(template, whole.to_dict("records"))

    def _column(self, rows: list[int], replies: Sequence[tuple[str | None, Status]]) -> Column:
        column: list[str | None] = [None] * len(self.slots)
        for row, (value, status) in zip(rows, replies, strict=True):
            column[row] = value
            if value is None:
                self.faults.setdefault(row, status)
        return column


def slots_of(template: str, known: Sequence[str]) -> list[str]:
    """The slots that a template names. Each must be among `known`."""
    remedy = f"The slots are {', '.join(known)}. Write a brace that is only text twice: {{{{."
    try:
        fields = [field[1:] for field in Formatter().parse(template) if field[1] is not None]
    except ValueError:
        raise InputError(f"a prompt has a brace without its twin. {remedy}") from None
    for name, spec, conversion in fields:
        if name not in known or spec or conversion:
            raise InputError(f"a prompt has {{{name}}}, which is no plain slot. {remedy}")
    return [str(name) for name, _, _ in fields]
