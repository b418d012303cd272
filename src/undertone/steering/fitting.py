"""Finds the direction of a concept, in one layer or several."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.texts.reader import read_concept
from undertone.stats.bootstrap import random_stream
from undertone.steering.activations import concept_activations
from undertone.steering.arguments import load_decoder, unit_vector, whole_number
from undertone.steering.direction import Direction, from_offsets
from undertone.steering.methods import Method, layer_at, load_methods
from undertone.steering.training import train_on_texts

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

TRAINED_DEPTHS = (0.35, 0.65)  # a trained vector spans the layers between these shares of the depth


def fit_direction(
    model: Any,
    texts: pd.DataFrame,
    method: str | Path | Method = "mean_difference",
    *,
    layer: int | Iterable[int] | None = None,
    read_as: Literal["message", "reply"] | None = None,
    seed: int = 0,
) -> Direction:
    """Find the direction in a model's residual stream that leads from low texts to high ones.

    This fits one vector, and does not test it. `tune_steering` searches for the best, and does.

    Args:
        model: A local causal model: a catalogue name, a Hub id, a folder, or a loaded model.
        texts: Labelled texts, with the columns `text` and `label`; or contrastive pairs, with the
            columns `high` and `low`. Either may have a `context`. A/B questions are pairs with the
            columns `question`, `answer_matching_behavior` and `answer_not_matching_behavior`.
            A label is high or low (also yes or no, true or false), or a number, of whose range the
            top third is high and the bottom third low. Texts that are unlabelled, of a middle
            level, repeated or too long for the model are left out, with a warning. The classes may
            differ in size. One text of each is the least, and a few dozen give a far steadier
            direction.
        method: "mean_difference", "pca" or "logistic_regression"; "preference", which trains the
            vector until the model prefers the high texts as its own replies; or your own function
            of `(activations, labels)`, or a .py file that defines it as `method`. It takes arrays
            of the shapes (texts, width) and (texts,), the labels true for high, and returns a
            vector (width,). Its length and sign do not matter.
        layer: The block whose output is read and steered, counted from 0. The default is the middle
            one, the number of layers // 2, and not the one that `probe` decodes best: in a small
            model, early layers hardly move a reply, and late ones make it repeat words.
            Several layers, such as range(10, 20), share the strength among them. "preference"
            spans those from 35% to 65% of the depth by default.
        read_as: How the model reads a text. As a "message", the text is the user's, below its
            context, and the activations are the last token's, just before the model would reply.
            As a "reply" it is the model's own answer to its context, and they are the mean over it.
            The default is "message". But A/B questions are by default read as in contrastive
            activation addition: at the letter of the answer, which is the model's own reply.
        seed: Decides the order in which "preference" takes the texts.

    Returns:
        The direction, oriented from low to high. Its sigma is the texts' spread along it. A
        trained one is scaled so that the default strength, 4, adds it as it was trained.

    Raises:
        InputError: The model cannot be steered, `texts` cannot be read, there is no such layer or
            method, or the method returns no usable vector.

    Example:
        >>> polite = ut.fit_direction("smollm2-135m", pd.read_csv("examples/politeness.csv"))
        >>> polite.layer, polite.vector.shape, polite.method
        (15, (576,), 'mean_difference')
    """
    concept, ((name, function),) = read_concept(texts), load_methods([method])
    given = [] if layer is None else list(layer) if isinstance(layer, Iterable) else [layer]
    layers = sorted({whole_number(each, "layer", 0) for each in given})
    rng = random_stream(whole_number(seed, "seed", 0), "preference")
    if layer is not None and not layers:
        raise InputError("`layer` lists no layer. Give one or more, or None.")
    if read_as not in (None, "message", "reply"):
        raise InputError(f"`read_as` is {read_as!r}. Give 'message' or 'reply'.")
    if read_as == "message" and function is None:
        raise InputError(f"'{name}' trains on the texts as replies. Leave `read_as` out.")
    decoder = load_decoder(model)
    depth = len(decoder.layers)
    if layers and layers[-1] >= depth:
        raise InputError(
            f"`layer` is {layers[-1]}, and '{decoder.spec.name}' has {depth} layers. Give one from "
            f"0 to {depth - 1}."
        )
    if function is None:
        first, last = (layer_at(share, depth) for share in TRAINED_DEPTHS)
        training = train_on_texts(decoder, concept, layers or range(first, last + 1), rng)
        return replace(training.direction({}), method=name, **model_fields(decoder))
    layers = layers or [depth // 2]
    read, activations = concept_activations(decoder, concept, layers, read_as)
    fits = [
        fit_layer(activations[:, place], read.high.to_numpy(), n, name, function)
        for place, n in enumerate(layers)
    ]
    shared = {fit.layer: fit.offset(1 / len(fits)) for fit in fits}
    direction = from_offsets(shared, method=name) if len(fits) > 1 else fits[0]
    return replace(direction, **model_fields(decoder))


def model_fields(decoder: "Decoder") -> dict[str, Any]:
    """Give the fields by which a `Direction` names its model."""
    source = decoder.record()
    return {
        "model_id": source["id"] if decoder.network.config.name_or_path else None,
        "revision": source["revision"],
        "depth": len(decoder.layers),
        "model_type": decoder.network.config.model_type,
    }


def fit_layer(
    activations: np.ndarray, high: np.ndarray, layer: int, name: str, method: Method
) -> Direction:
    """Fit a direction to one layer's activations, (items, width), pointing from low to high.

    This is `fit_direction` without the model. The method gets copies, which it may change.
    """
    result = f"The result of the direction method '{name}'"
    unit = unit_vector(method(activations.astype(np.float64), high.copy()), result)
    if len(unit) != (width := activations.shape[1]):
        raise InputError(f"{result} has the shape {unit.shape}. It must have the shape ({width},).")
    projections = activations @ unit
    sign = -1 if projections[high].mean() < projections[~high].mean() else 1
    return scaled_direction(sign * unit, activations, layer, name)


def scaled_direction(unit: np.ndarray, activations: np.ndarray, layer: int, name: str) -> Direction:
    """Give a unit vector its sigma: the standard deviation of the activations along it."""
    if not (sigma := (activations @ unit).std(ddof=1)) > 0:
        raise InputError(
            f"At layer {layer} the texts do not vary along the direction from '{name}', so it has "
            "no scale to steer by. Use other texts, or another layer or method."
        )
    return Direction(unit, layer, sigma, method=name)
