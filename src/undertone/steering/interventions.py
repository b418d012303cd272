"""Generates replies while a direction is added to the residual stream, or removed from it."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.texts.reader import read_prompts
from undertone.models.interface import Decoding, Prompt
from undertone.steering.arguments import finite_number, load_decoder, whole_number
from undertone.steering.degeneration import is_degenerate, unique_ratio
from undertone.steering.direction import Direction, as_edit

if TYPE_CHECKING:  # they load torch, which the jobs that only read replies do without
    from undertone.models.local.decoder import Decoder
    from undertone.models.local.edits import Ablation, Addition, Edit

SINK_NORM = 10  # times that of the layer's mean output: a position beyond it is an attention sink


def steer(
    model: Any,
    prompts: str | Iterable[str] | pd.DataFrame,
    direction: Direction,
    alphas: float | Iterable[float] = (0, 4),
    *,
    max_new_tokens: int = 90,
    system: str | None = None,
) -> pd.DataFrame:
    """Generate a reply to each prompt at each steering strength.

    Steering adds alpha × sigma × the unit vector to the output of the direction's layer, at every
    position. Decoding is greedy. Replies go through the model's call cache, so a repeat is free.

    Args:
        model: A local causal model: a catalogue name, a Hub id, a folder, or a loaded model.
        prompts: The user's messages: a list of strings, a single one, or a data frame with `text`.
        direction: What to steer along, from `fit_direction` or `Direction.load`.
        alphas: The strengths, in multiples of the direction's sigma. 0 is the unsteered model, and
            a negative one steers towards the low class.
        max_new_tokens: The most tokens of a reply.
        system: A system prompt. By default the model's chat template decides.

    Returns:
        A row for each prompt and alpha, in the order given, with these columns.

        - `prompt`, `alpha`: what was asked.
        - `text`, `tokens`: the reply, and its length. Both are null if there is no reply.
        - `status`: "ok"; "truncated" if the reply reached `max_new_tokens`, whose text is kept; or
          why there is none, which is "too_long" or "not_finite".
        - `unique_ratio`: the reply's distinct tokens over all its tokens.
        - `degenerate`: whether the reply is missing, empty or has a ratio under a half. Where most
          are, the strength is too high.

    Raises:
        InputError: The model cannot be steered, the direction does not fit it or cannot take
            effect in it, or an argument cannot be read.

    Example:
        >>> model = ut.load_model("smollm2-135m")
        >>> polite = ut.fit_direction(model, pd.read_csv("examples/politeness.csv"))
        >>> replies = ut.steer(model, ["What should I cook?"], polite, [0, 4], max_new_tokens=12)
        >>> replies.alpha.tolist(), replies.text.nunique()
        ([0.0, 4.0], 2)
    """
    from undertone.steering.effect_check import taking_effect  # here, as it loads torch

    texts, strengths = read_prompts(prompts), _read_alphas(alphas)
    max_new_tokens = whole_number(max_new_tokens, "max_new_tokens", 1)
    if not isinstance(direction, Direction):
        raise InputError(
            f"`direction` is of type {type(direction).__name__}. Give a Direction, from "
            "fit_direction, Direction.load, or Direction(vector, layer)."
        )
    if not isinstance(system, str | None):
        raise InputError(f"`system` is of type {type(system).__name__}. Give a string, or None.")
    decoder = load_decoder(model)
    direction.check_fits(decoder.network, decoder.layers, decoder.spec.id)
    edits = [addition(direction, alpha) for alpha in strengths]
    asked = [Prompt(text, system) for text in texts]
    weakest = min(filter(None, strengths), key=abs, default=0)
    offsets = as_edit(direction, weakest).by_layer if weakest else {}
    with taking_effect(decoder.network, decoder.layers, offsets):
        replies = generate_replies(decoder, asked, edits, max_new_tokens)
    grid = pd.DataFrame({"prompt": texts}).merge(pd.DataFrame({"alpha": strengths}), "cross")
    return grid.join(replies).assign(degenerate=is_degenerate)


def addition(direction: Direction, alpha: float) -> "Addition | None":
    """Make the edit that steers by `alpha` sigmas along a direction, or None if that is 0."""
    return as_edit(direction, alpha) if alpha else None


def ablation(direction: Direction) -> "Ablation":
    """Make the edit that projects a direction out of every layer's output."""
    from undertone.models.local.edits import Ablation

    return Ablation(direction.vector)


def mean_ablation(direction: Direction, means: np.ndarray) -> "Ablation":
    """Make the edit that holds every layer's output at its mean along a direction.

    The direction then carries no information, as when it is projected out. But zero can lie far
    from anything that the model has seen, and the mean does not.

    Attention sinks are left alone. Their activations, as at the first token, are many times the
    usual size and say nothing of the text, and to move them to the mean breaks attention itself.
    """
    from undertone.models.local.edits import Ablation

    return Ablation(
        direction.vector, means @ direction.vector, SINK_NORM * np.linalg.norm(means, axis=1)
    )


def generate_replies(
    decoder: "Decoder",
    prompts: Sequence[Prompt],
    edits: Sequence["Edit | None"],
    max_new_tokens: int,
) -> pd.DataFrame:
    """Generate a greedy reply to every prompt under every edit, the edits within a prompt.

    They all go to the model together, so that batches are full and need no padding.
    """
    each = [prompt for prompt in prompts for _ in edits]
    return generate_each(decoder, each, list(edits) * len(prompts), max_new_tokens)


def generate_each(
    decoder: "Decoder",
    prompts: Sequence[Prompt],
    edits: Sequence["Edit | None"],
    max_new_tokens: int,
    temperature: float = 0.0,
) -> pd.DataFrame:
    """Generate a reply to each prompt under its own edit, or with None unedited."""
    replies = decoder.steer(prompts, edits, Decoding(max_new_tokens, temperature))
    table = pd.DataFrame(map(asdict, replies), columns=["text", "tokens", "status"])
    ratios = [unique_ratio(decoder.tokens(reply.text or "")) for reply in replies]
    return table.astype({"tokens": "Int64"}).assign(
        status=table.status.map(str), unique_ratio=ratios
    )


def _read_alphas(alphas: Any) -> list[float]:
    given = [alphas] if isinstance(alphas, Real) else alphas
    if isinstance(given, str) or not isinstance(given, Iterable) or not (given := list(given)):
        raise InputError(f"`alphas` is {alphas!r}. Give one or more numbers, such as [0, 4].")
    return [finite_number(alpha, f"alphas[{place}]") for place, alpha in enumerate(given)]
