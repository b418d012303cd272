"""Trains a vector, in several layers at once, so that a model prefers some replies to others.

The model's weights never change. Each step raises the log-likelihood of a few better replies, and
lowers that of the worse ones beside them. What both have in common, such as their topic, cancels.
"""

from collections.abc import Mapping, Sequence
from itertools import takewhile
from operator import eq
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.texts.ab_questions import are_questions, up_to_letter
from undertone.models.interface import Prompt
from undertone.progress import progress
from undertone.steering.activations import OPENING
from undertone.steering.direction import DEFAULT_ALPHA, Direction, as_edit, from_offsets

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

STEPS = 16
STEP_SIZE = 0.09  # of the activations' spread, shared out among the layers
DECAY = 0.99  # of the mean squared gradient, by whose root a step is divided, as in RMSprop
SPREAD_TEXTS = 16  # from which the activations' spread is measured
TEXT_TOKENS = 32  # that are read of a user's text: a long one costs more, and says little more
Offsets = Mapping[int, np.ndarray]  # what is added to each layer


class Comparison(NamedTuple):
    """Two replies with their prompts, the `tokens` of each to read, and the first one's lead."""

    better: tuple[Prompt, str]
    worse: tuple[Prompt, str]
    tokens: int
    weight: float = 1.0


class Training(NamedTuple):
    """The `layers` that were trained, and what each batch `added`, as (batches, layers, width)."""

    layers: Sequence[int]
    added: np.ndarray

    def direction(self, start: Offsets, rng: np.random.Generator | None = None) -> Direction:
        """Add what was learnt to `start`. The result is as trained at the default strength.

        With `rng` it is a refit: the batches are resampled, each with the steps that it made. That
        costs nothing, where training again would cost as much as the first time.
        """
        count = len(self.added)
        drawn = np.arange(count) if rng is None else rng.integers(count, size=count)
        learnt = zip(self.layers, self.added[drawn].sum(axis=0), strict=True)
        return from_offsets({n: (start.get(n, 0) + new) / DEFAULT_ALPHA for n, new in learnt})


def train(
    decoder: "Decoder", comparisons: Sequence[Comparison], layers: Sequence[int], start: Offsets
) -> Training:
    """Train the offsets of `layers` from `start`.

    The comparisons are taken in their order, in 16 batches. Fewer than 16 are taken repeatedly.
    """
    batches = np.array_split(np.arange(len(comparisons)), min(STEPS, len(comparisons)))
    sizes = _spread(decoder, comparisons)[list(layers), None] * STEP_SIZE / len(layers)
    width = decoder.network.config.get_text_config().hidden_size
    first = np.stack([start.get(layer, np.zeros(width)) for layer in layers])
    added, squares = np.zeros((len(batches), *first.shape)), np.zeros(first.shape)
    for step in progress(range(STEPS), f"training in {decoder.spec.name}", "step"):
        batch = [comparisons[row] for row in batches[step % len(batches)]]
        prompts, replies = zip(*(side for each in batch for side in each[:2]), strict=True)
        weights = [sign * each.weight for each in batch for sign in (1, -1)]
        tokens = [each.tokens for each in batch for _ in each[:2]]
        offsets = dict(zip(layers, first + added.sum(axis=0), strict=True))
        gradient = decoder.gradient(prompts, replies, weights, offsets, tokens)
        if not np.isfinite(gradient).all():
            raise InputError(
                f"The training diverged, as '{decoder.spec.name}' gave a gradient that is not "
                "finite. Run the model in bfloat16 or float32."
            )
        squares = DECAY * squares + (1 - DECAY) * gradient**2
        scale = np.sqrt(squares / (1 - DECAY ** (step + 1)))
        added[step % len(batches)] += sizes * gradient / np.where(scale > 0, scale, 1)
    if not added.any():
        raise InputError(
            f"'{decoder.spec.name}' learnt nothing, as the high and low texts that it can read "
            "begin alike. Give texts that differ sooner, or leave out the method preference."
        )
    return Training(layers, added)


def train_on_texts(
    decoder: "Decoder", texts: pd.DataFrame, layers: Sequence[int], rng: np.random.Generator
) -> Training:
    """Train a vector under which the model prefers a concept's high texts, as its own replies.

    Texts that are no pairs are paired at random, and those of the smaller class are used again. Two
    such texts are read equally far. If one class were longer, the vector would mostly learn what
    all the texts have in common, or the opposite of that.
    """
    said = up_to_letter(texts.text) if are_questions(texts) else texts.text
    prompts = (Prompt(context or OPENING) for context in texts.context)
    sides = texts.assign(side=list(zip(prompts, said, strict=True)))
    if "pair" in texts:
        high, low = (sides[sides.high == one].set_index("pair").side for one in (True, False))
        ordered = ((high[pair], low[pair]) for pair in rng.permutation(high.index))
        pairs = [Comparison(a, b, _past_parting(decoder, a[1], b[1])) for a, b in ordered]
    else:
        classes = [sides.side[sides.high == one].to_numpy() for one in (True, False)]
        count = max(map(len, classes))
        drawn = zip(*(np.resize(rng.permutation(c), count) for c in classes), strict=True)
        pairs = [
            Comparison(a, b, min(TEXT_TOKENS, *(len(decoder.tokens(text)) for _, text in (a, b))))
            for a, b in drawn
        ]
    return train(decoder, pairs, layers, {})


def _past_parting(decoder: "Decoder", first: str, second: str) -> int:
    """Count the tokens to read of a pair. Its texts may be alike but for their endings."""
    alike = sum(takewhile(bool, map(eq, decoder.tokens(first), decoder.tokens(second))))
    return max(TEXT_TOKENS, alike + TEXT_TOKENS // 2)


def offsets_at(direction: Direction, alpha: float) -> Offsets:
    """Give what a direction adds to each of its layers at a strength."""
    return as_edit(direction, alpha).by_layer


def _spread(decoder: "Decoder", comparisons: Sequence[Comparison]) -> np.ndarray:
    """Measure for each layer how far one coordinate of its output varies between texts."""
    sides = [side for each in comparisons[:SPREAD_TEXTS] for side in each[:2]][:SPREAD_TEXTS]
    prompts, replies = zip(*sides, strict=True)
    readings = decoder.activations(prompts, replies, at_end=True)
    if not (found := [each.layers for each in readings if each.layers is not None]):
        raise InputError(f"'{decoder.spec.name}' can read none of the first texts. Shorten them.")
    return np.asarray(np.sqrt(np.var(found, axis=0).mean(axis=1)))
