"""Has one model answer the study's prompts under some conditions, and tabulates the replies."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from undertone.models.interface import Prompt
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Edit
from undertone.papers.empathy.dialogue import as_dialogues
from undertone.steering.interventions import generate_each
from undertone.steering.random_directions import Disturbance


@dataclass(frozen=True)
class Condition:
    """The columns of `GENERATIONS` that describe an edit, in the order of a reply's id.

    Attributes:
        edit: The edit itself, if there is one.
        prompts: The positions of the prompts that are answered under it, or None for all.
        request: What is added to the system prompt under it, if anything.
    """

    intervention: str
    direction: str
    arm: str | None = None
    kind: str | None = None
    layer: int | None = None
    alpha: float | None = None
    edit: Edit | None = None
    prompts: Container[int] | None = None
    request: str | None = None

    @property
    def columns(self) -> dict[str, object]:
        """What a row of `GENERATIONS` says of it."""
        hidden = {"edit", "prompts", "request"}
        return {key: value for key, value in vars(self).items() if key not in hidden}


class Respondent:
    """A model with the prompts that it answers.

    Args:
        decoder: The model.
        prompts: The rows of `PROMPTS`.
        instruction: What is added to the counsellor's system prompt, if anything.
    """

    def __init__(
        self, decoder: Decoder, prompts: pd.DataFrame, instruction: str | None = None
    ) -> None:
        self.decoder, self.prompt_ids = decoder, list(prompts.prompt_id)
        self.dialogues = as_dialogues(prompts, "reply", instruction)

    def generate(self, conditions: Sequence[Condition], cap: int) -> pd.DataFrame:
        """Return the rows of `GENERATIONS` under the `conditions`, each of at most `cap` tokens."""
        cells = [
            (position, condition)
            for position in range(len(self.prompt_ids))
            for condition in conditions
            if condition.prompts is None or position in condition.prompts
        ]
        asked = [_with_request(self.dialogues[position], c.request) for position, c in cells]
        replies = generate_each(self.decoder, asked, [c.edit for _, c in cells], cap)
        rows = [
            {"model": self.decoder.spec.name, **c.columns, "prompt_id": self.prompt_ids[position]}
            for position, c in cells
        ]
        ids = ["/".join(str(value) for value in row.values() if value is not None) for row in rows]
        table = pd.DataFrame(rows).assign(generation_id=ids).join(replies)
        return table.astype({"alpha": float, "layer": "Int64"})

    def disturbance(
        self, unedited: pd.DataFrame, positions: Sequence[int], tokens: int
    ) -> Disturbance:
        """Make the measure of how far edits disturb the model on some of the prompts.

        Args:
            unedited: Its reply to each prompt without an edit, in the order of the prompts.
            positions: Those of the prompts to measure on.
            tokens: How many of a reply's first tokens count.

        Returns:
            A function from edits to their KL divergences.
        """
        replies = list(unedited.text.fillna("").iloc[list(positions)])
        prompts = [self.dialogues[position] for position in positions]
        return partial(self.decoder.kl_divergence, prompts, replies, tokens=tokens)


def _with_request(prompt: Prompt, request: str | None) -> Prompt:
    return replace(prompt, system=f"{prompt.system} {request}") if request else prompt
