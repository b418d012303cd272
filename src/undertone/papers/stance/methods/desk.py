"""The `desk` that a method is given: the predictor, and texts about each item, called slots.

No slot holds a gold label.
"""

from collections.abc import Sequence
from string import Formatter
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.rating import field_values, fill
from undertone.errors import InputError
from undertone.inputs.items.stance import DIMENSIONS
from undertone.models.interface import Decoding, LanguageModel, Prompt
from undertone.papers.stance.prediction import answer_words, choose_stance, plain_prompts
from undertone.papers.stance.settings import NoteSettings
from undertone.resources import load_prompts
from undertone.status import Status

PerItem = Sequence[str | None]  # a value for each item; None where a step before it failed
DRAWS_PER_SEED = 1000
TEMPERATURE = 0.7  # of a sampled note
SHOWN = ("examples", "nearest", "passages")  # made of other texts than the item's
SLOTS = ("target", "text", "baseline", *SHOWN, "hardest")
HARDEST = 2  # how many of an item's dimensions the slot `hardest` names
MIN_HARD_SCORE = 1


class Desk:
    """A method's access to the model: `write` and `decide` call it once for each item.

    Both fill a template, which may name in braces the columns of `slots` and the keywords that come
    with the call, such as the results of earlier calls. An item that lacks one of those values is
    not asked about. It gets None, and keeps the status of the step that failed.

    Args:
        model: The predictor.
        slots: A row for each item, with the texts that a template may name.
        other_votes: Each other voter's zero-shot labels.
        settings: How notes are written.
        seed: The run's seed, on which sampled notes depend.
        bias: For each item, the predictor's `label_bias`, if its labels are to be calibrated.

    Attributes:
        failures: The status of the first step that failed, by the item's position.
        cut_notes: For each item, how many of its notes reached their token cap.
        used_slots: The slots that the templates have named so far.
    """

    def __init__(
        self,
        model: LanguageModel,
        slots: pd.DataFrame,
        other_votes: Sequence[PerItem],
        settings: NoteSettings,
        seed: int,
        bias: pd.DataFrame | None = None,
    ) -> None:
        self.model, self.slots, self.other_votes = model, slots, other_votes
        self.settings, self._bias = settings, bias
        self.first_draw = seed * DRAWS_PER_SEED
        self.failures: dict[int, Status] = {}
        self.cut_notes = [0] * len(slots)
        self.used_slots: set[str] = set()

    def write(self, template: str, draw: int | None = None, **notes: PerItem) -> PerItem:
        """Have the model write a note on each item: greedily, or sampled anew for each `draw`."""
        how = (0.0, 0) if draw is None else (TEMPERATURE, self.first_draw + draw)
        decoding = Decoding(self.settings.max_new_tokens, *how, keep_cut=True)
        rows, prompts = self._prompts(template, notes)
        replies = self.model.generate(prompts, decoding)
        for row, reply in zip(rows, replies, strict=True):
            self.cut_notes[row] += reply.status == Status.TRUNCATED
        return self._per_item(rows, [(reply.text, reply.status) for reply in replies])

    def decide(self, template: str, **notes: PerItem) -> PerItem:
        """Have the model choose each item's stance: favor, against or none."""
        rows, prompts = self._prompts(template, notes)
        bias = None if self._bias is None else self._bias.iloc[rows]
        return self._per_item(rows, choose_stance(self.model, prompts, bias))

    def _prompts(self, template: str, notes: dict[str, PerItem]) -> tuple[list[int], list[Prompt]]:
        known = self.slots.reset_index(drop=True).assign(**notes)
        self.used_slots.update(named := slots_in(template, list(known)))
        complete = known.dropna(subset=named)
        for row in known.index.difference(complete.index):
            self.failures.setdefault(row, Status.NO_TEXT)
        return list(complete.index), fill(template, field_values(template, complete))

    def _per_item(self, rows: list[int], replies: Sequence[tuple[str | None, Status]]) -> PerItem:
        values: list[str | None] = [None] * len(self.slots)
        for row, (value, status) in zip(rows, replies, strict=True):
            values[row] = value
            if value is None:
                self.failures.setdefault(row, status)
        return values


def slots_in(template: str, known: Sequence[str]) -> list[str]:
    """Find the slots that a template names, and refuse it unless each is known."""
    remedy = f"The slots are {', '.join(known)}. Write a brace that is only text twice: {{{{."
    try:
        fields = [field[1:] for field in Formatter().parse(template) if field[1] is not None]
    except ValueError:
        raise InputError(f"a prompt has an unmatched brace. {remedy}") from None
    for name, spec, conversion in fields:
        if name not in known or spec or conversion:
            raise InputError(f"a prompt has {{{name}}}, which is no plain slot. {remedy}")
    return [str(name) for name, _, _ in fields]


def fill_slots(items: pd.DataFrame, exemplars: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Write out every slot, by item_id. `hardest` is null for an item without a SICI."""
    wording = load_prompts("papers/stance/prompts/slots.yaml")
    shown = exemplars.assign(answer=exemplars.label.map(answer_words()))
    rows = field_values("{slot}" + "".join(wording[slot] for slot in SHOWN), shown)
    shown["line"] = [wording[row["slot"]].format_map(row) for row in rows]
    lines = shown.sort_values("position").groupby(["slot", "item_id"]).line.agg("\n\n".join)
    scores = ratings.set_index("item_id").loc[items.item_id, list(DIMENSIONS)].to_numpy(float)
    return items.set_index("item_id")[["target", "text"]].assign(
        baseline=[prompt.user for prompt in plain_prompts(items)],
        **{slot: lines[slot].loc[items.item_id].to_numpy() for slot in SHOWN},
        hardest=[_hints(d, wording) for d in scores],
    )


def _hints(scores: np.ndarray, wording: dict[str, Any]) -> str | None:
    if np.isnan(scores).any():
        return None
    hard = [n for n in np.argsort(-scores, kind="stable")[:HARDEST] if scores[n] >= MIN_HARD_SCORE]
    return " ".join(wording["hardest"][DIMENSIONS[n]] for n in hard) or str(wording["easy"])
