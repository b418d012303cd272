"""Has one model answer the study's prompts under some conditions, and tabulates the replies."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from undertone.models.interface import Prompt
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Edit
from undertone.papers.empathy.conditions import CONDITION
from undertone.papers.empathy.materials import as_dialogues
from undertone.schema import FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.steering.interventions import generate_each
from undertone.steering.random_directions import Disturbance

GENERATIONS = Table(
    "Greedy replies. The unsteered one has the intervention and direction 'none', and alpha 0. An "
    "ablated one has no alpha, and its layer is where its direction was found: 'ablate' is to "
    "zero, 'mean_ablate' to the mean, and 'intact' is unedited at their token cap.",
    key=("generation_id",),
    columns={
        "generation_id": TEXT,
        **CONDITION,
        "layer": Nullable(INTEGER),
        "prompt_id": TEXT,
        "text": Nullable(TEXT),
        "tokens": Nullable(INTEGER),
        "unique_ratio": Nullable(NUMBER),
        "status": TEXT,
    },
)
DISTURBANCE = Table(
    "How far each random direction with the activations' covariance disturbs the model on its "
    "share of the prompts, beside the real one: the mean KL divergence of the next token, in nats. "
    "For steering, its norm is a multiple of the real one's, and it is used only if matched.",
    key=("model", "intervention", "arm", "alpha", "direction"),
    columns={
        "model": TEXT,
        "intervention": TEXT,
        "arm": TEXT,
        "alpha": Nullable(NUMBER),
        "direction": TEXT,
        "prompts": INTEGER,
        "norm_ratio": Nullable(NUMBER),
        "kl": Nullable(NUMBER),
        "target_kl": Nullable(NUMBER),
        "used": FLAG,
    },
)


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
    """A model with the prompts that it answers, and any addition to their system prompt.

    Attributes:
        every: The positions of all prompts.
        few: Those of the `exploratory` ones, for the conditions that no verdict reads. They are
            evenly spaced, so that emotional and neutral prompts keep their shares.
    """

    def __init__(
        self,
        decoder: Decoder,
        prompts: pd.DataFrame,
        instruction: str | None = None,
        exploratory: int | None = None,
    ) -> None:
        self.decoder, self.prompt_ids = decoder, list(prompts.prompt_id)
        self.dialogues = as_dialogues(prompts, "reply", instruction)
        self.every = range(len(prompts))
        size = min(exploratory or len(prompts), len(prompts))
        self.few = [number * len(prompts) // size for number in range(size)]

    def generate(self, conditions: Sequence[Condition], cap: int) -> pd.DataFrame:
        """Answer the prompts under each condition, in at most `cap` tokens."""
        cells = [
            (position, condition)
            for position in self.every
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
        """Make the measure of how far edits disturb the model on the prompts at some positions.

        It is the KL divergence over the first `tokens` of the `unedited` replies.
        """
        replies = list(unedited.text.fillna("").iloc[list(positions)])
        prompts = [self.dialogues[position] for position in positions]
        return partial(self.decoder.kl_divergence, prompts, replies, tokens=tokens)


def _with_request(prompt: Prompt, request: str | None) -> Prompt:
    return replace(prompt, system=f"{prompt.system} {request}") if request else prompt
