"""Fits the candidate vectors, and gives each a strength at which all disturb the model alike."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.models.interface import Prompt
from undertone.questions.concept.settings import Round, SearchSettings
from undertone.questions.concept.texts import FEWEST_PER_CLASS, training_texts
from undertone.schema import INTEGER, NUMBER, TEXT, VECTOR, Nullable, Table
from undertone.steering.activations import Reading, concept_activations
from undertone.steering.direction import Direction, as_edit, from_offsets
from undertone.steering.fitting import fit_layer
from undertone.steering.interventions import generate_each
from undertone.steering.methods import PREFERENCE, Named
from undertone.steering.random_directions import covariance_vectors, scale_to_divergence
from undertone.steering.training import offsets_at, train_on_texts

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder
    from undertone.models.local.edits import Addition

log = logging.getLogger(__name__)

WHOLE = "all texts"  # the `draw` of the direction itself
REFIT, RANDOM = "refit", "random"  # each other `draw` is one of these, with a number
GIVEN = "your vector"  # the candidate, and the method, of a vector that was not fitted here
CANDIDATE = {"candidate": TEXT, "read_as": Nullable(TEXT), "method": TEXT}
CALIBRATION_PROMPTS = 6
Activations = Mapping[str, tuple[pd.DataFrame, np.ndarray]]  # as from `concept_activations`

DIRECTIONS = Table(
    "Each candidate's vector at a strength of 1, with its refits and its random directions. At "
    "`reference_alpha` the candidate moves the model's predictions by the reference KL divergence.",
    key=("candidate", "draw", "layer"),
    columns={
        **CANDIDATE,
        "draw": TEXT,
        "layer": INTEGER,
        "offset": VECTOR,
        "reference_alpha": NUMBER,
    },
)
MODEL = Table(
    "The steered model, as an exported vector names it.",
    key=("model",),
    columns={
        "model": TEXT,
        "model_id": Nullable(TEXT),
        "revision": Nullable(TEXT),
        "depth": INTEGER,
        "model_type": TEXT,
    },
)


class Candidate(NamedTuple):
    """A vector that the search may choose, with its refits and random directions, by `draw`."""

    name: str
    read_as: str | None
    method: str
    draws: Mapping[str, Direction]


def write_texts(decoder: "Decoder", texts: pd.DataFrame, max_new_tokens: int) -> pd.DataFrame:
    """Have the model write the texts of a concept that is only described.

    A pair is left out if the model wrote nothing for one side.
    """
    if (blank := texts[texts.text.isna()]).empty:
        return texts
    asked = list(map(Prompt, blank.context, blank.system))
    written = generate_each(decoder, asked, [None] * len(asked), max_new_tokens).text.fillna("")
    silent = blank.pair.isin(blank.pair[written.to_numpy() == ""])
    if silent.all():
        raise InputError(
            f"'{decoder.spec.name}' wrote nothing under the concept's system prompts. Shorten the "
            "description, name a chat model, or give texts."
        )
    if silent.any():
        log.warning("%d pairs are left out, as the model wrote nothing.", silent.sum() // 2)
    filled = blank.assign(text=written.to_numpy())[~silent]
    return pd.concat([filled, texts.dropna(subset="text")]).sort_values("text_id")


def read_texts(decoder: "Decoder", texts: pd.DataFrame, ways: Sequence[Reading]) -> Activations:
    """Record the training texts' activations, in each way of reading them."""
    return {way: concept_activations(decoder, training_texts(texts), None, way) for way in ways}


def fit_candidates(
    decoder: "Decoder",
    activations: Activations,
    prompts: pd.DataFrame,
    methods: Sequence[Named] | Direction,
    settings: SearchSettings,
    rng: np.random.Generator,
    suppress: bool = False,
) -> pd.DataFrame:
    """Fit a vector for each way of reading, method and layer, with its refits and random ones.

    A user's vector, in place of `methods`, is the one candidate. To `suppress`, its opposite is
    another, as the vector may have been made for more of the concept or for less.
    """
    if isinstance(methods, Direction):
        methods.check_fits(decoder.network, decoder.layers, decoder.spec.id)
        stream = [*activations.values()][-1][1][:, methods.layer]
        draws = {WHOLE: methods} | _random(stream, methods.layer, settings, rng)
        candidates = [Candidate(GIVEN, None, GIVEN, draws)]
        if suppress:
            opposite = from_offsets(offsets_at(methods, -1), layer=methods.layer)
            candidates.append(
                Candidate(f"{GIVEN}, reversed", None, GIVEN, draws | {WHOLE: opposite})
            )
    else:
        candidates = list(_fitted(decoder, activations, methods, settings, rng))
    return calibrated(decoder, candidates, prompts, settings)


def calibrated(
    decoder: "Decoder",
    candidates: Sequence[Candidate],
    prompts: pd.DataFrame,
    settings: SearchSettings,
) -> pd.DataFrame:
    """Make the table `DIRECTIONS`, in which each candidate has its reference strength.

    One sigma is a far smaller step for some methods and layers than for others. So strengths are
    multiples of a reference, at which a candidate moves the model's predictions on a few validation
    prompts by a set amount.
    """
    asked = [Prompt(text) for text in prompts.text[prompts.split == Round.VALIDATION]]
    asked = asked[:CALIBRATION_PROMPTS]
    replies = generate_each(decoder, asked, [None] * len(asked), settings.max_new_tokens).text
    measure = partial(
        decoder.kl_divergence, asked, [*replies.fillna("")], tokens=settings.kl_tokens
    )
    makers = [partial(as_edit, candidate.draws[WHOLE]) for candidate in candidates]
    references = scale_to_divergence(measure, makers, 3.0, settings.reference_kl)
    sizes = (reference.size for reference in references)
    return pd.concat(map(as_rows, candidates, sizes), ignore_index=True)


def as_rows(candidate: Candidate, reference_alpha: float) -> pd.DataFrame:
    """Lay a candidate out as rows of `DIRECTIONS`."""
    rows = [
        (*candidate[:3], draw, layer, offset, reference_alpha)
        for draw, direction in candidate.draws.items()
        for layer, offset in as_edit(direction, 1).by_layer.items()
    ]
    return pd.DataFrame(rows, columns=list(DIRECTIONS.columns))


def draws_of(directions: pd.DataFrame, candidate: str, kind: str) -> dict[str, Direction]:
    """Look up a candidate's draws whose name starts with `kind`."""
    rows = directions[(directions.candidate == candidate) & directions.draw.str.startswith(kind)]
    return {
        draw: from_offsets(dict(zip(layers.layer, layers.offset, strict=True)))
        for draw, layers in rows.groupby("draw", sort=False)
    }


def refits_at(directions: pd.DataFrame, candidate: str, alpha: float) -> dict[str, "Addition"]:
    """Give each refit the length that the candidate has at `alpha`.

    Another run would choose a strength for its own vector, so only the direction should differ.
    """

    def length(direction: Direction) -> float:
        return float(np.linalg.norm([*as_edit(direction, 1).by_layer.values()]))

    wanted = alpha * length(draws_of(directions, candidate, WHOLE)[WHOLE])
    refits = draws_of(directions, candidate, REFIT)
    return {draw: as_edit(refit, wanted / length(refit)) for draw, refit in refits.items()}


def _fitted(
    decoder: "Decoder",
    activations: Activations,
    methods: Sequence[Named],
    settings: SearchSettings,
    rng: np.random.Generator,
) -> Iterator[Candidate]:
    layers = settings.layers_of(depth := len(decoder.layers))
    if layers[-1] >= depth:
        raise InputError(
            f"`layers` holds {layers[-1]}, and '{decoder.spec.name}' has {depth} layers. Give some "
            f"from 0 to {depth - 1}."
        )
    for way, (texts, recorded) in activations.items():
        high = texts.high.to_numpy(bool)
        if (rarer := min(high.sum(), (~high).sum())) < FEWEST_PER_CLASS // 2:
            raise InputError(
                f"'{decoder.spec.name}' has only {rarer} training texts of one class. Give more "
                "texts, or shorter ones."
            )
        rows = {WHOLE: np.arange(len(high))}
        rows |= {f"{REFIT} {n + 1}": _resample(texts, rng) for n in range(settings.refits)}
        for layer in layers:
            stream = recorded[:, layer]
            random = _random(stream, layer, settings, rng)
            for name, method in methods:
                if method:
                    fit = partial(fit_layer, layer=layer, name=name, method=method)
                    fits = {draw: fit(stream[r], high[r]) for draw, r in rows.items()}
                    title = f"{name}, layer {layer}, from a {way}"
                    yield Candidate(title, way, name, fits | random)
    if PREFERENCE in dict(methods):
        training = train_on_texts(decoder, texts, span := settings.span_of(depth), rng)
        fits = {draw: training.direction({}, None if draw == WHOLE else rng) for draw in rows}
        title = f"{PREFERENCE}, {layers_in_words(span)}"
        middle = fits[WHOLE].layer
        random = _random(recorded[:, middle], middle, settings, rng)
        yield Candidate(title, None, PREFERENCE, fits | random)


def layers_in_words(layers: Sequence[int]) -> str:
    """Name one layer, or the first and the last of several."""
    return f"layers {min(layers)} to {max(layers)}" if len(layers) > 1 else f"layer {layers[0]}"


def _resample(texts: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """Draw the positions of a bootstrap resample: of whole pairs, or within each class."""
    if "pair" in texts:
        pairs = list(texts.groupby("pair").indices.values())
        return np.concatenate([pairs[n] for n in rng.integers(len(pairs), size=len(pairs))])
    classes = texts.groupby("high").indices.values()
    return np.concatenate([rng.choice(rows, len(rows)) for rows in classes])


def _random(
    stream: np.ndarray, layer: int, settings: SearchSettings, rng: np.random.Generator
) -> dict[str, Direction]:
    units = covariance_vectors(settings.random_directions, stream, rng)
    return {f"{RANDOM} {n}": Direction(unit, layer) for n, unit in enumerate(units, 1)}
