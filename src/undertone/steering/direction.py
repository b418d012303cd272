"""A steering vector, which can be applied to a model and saved. Only applying it needs torch."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from undertone.errors import InputError
from undertone.steering.arguments import finite_number, load_decoder, unit_vector, whole_number
from undertone.steering.model_match import MadeFor, mismatch
from undertone.steering.vector_files import REMEDY, StoredVector, read_vector, write_vector

if TYPE_CHECKING:
    from undertone.models.local.edits import Addition

log = logging.getLogger(__name__)

DEFAULT_ALPHA = 4.0


@dataclass(frozen=True, eq=False)
class Direction:
    """A direction in one layer of a model's residual stream, with the scale to steer it by.

    `tune_steering` and `fit_direction` make one. To use a vector from elsewhere, load its GGUF
    file, or give it here with its layer.

    Attributes:
        vector: The direction from low to high, (width,). It is scaled to length 1, and kept as a
            read-only float32 array.
        layer: The block to whose output it is added, counted from 0.
        sigma: The standard deviation of the training texts' projections on the vector. A strength
            alpha adds alpha × sigma × vector. For a vector from elsewhere, give its length here,
            and alpha is then a multiple of that vector.
        method: The name of the direction method that found it.
        model_id: The Hub id or folder of the model that it was fitted on.
        revision: That model's commit, if it is known.
        depth: That model's number of layers.
        model_type: That model's architecture, as transformers names it, such as "llama".
        alpha: The recommended strength, if a search has chosen one.
        evidence: What was measured of it at that strength, as a dictionary for each question.
        further: For a control vector that steers several layers at once, what a strength of 1 adds
            to each of the other layers.

    Raises:
        InputError: The vector is a scalar, a matrix, zero or not finite, or a field is invalid.

    Example:
        >>> direction = ut.Direction([3.0, 0.0, 4.0], layer=1, sigma=5.0)
        >>> direction.offset(2).round(3).tolist()
        [6.0, 0.0, 8.0]
    """

    vector: np.ndarray = field(repr=False)
    layer: int
    sigma: float = 1.0
    _: KW_ONLY
    method: str | None = None
    model_id: str | None = None
    revision: str | None = None
    depth: int | None = None
    model_type: str | None = None
    alpha: float | None = None
    evidence: Sequence[Mapping[str, Any]] = field(default=(), repr=False)
    further: Mapping[int, np.ndarray] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        layer = whole_number(self.layer, "layer", 0)
        checked = {
            "vector": unit_vector(self.vector, "`vector`").astype(np.float32),
            "layer": layer,
            "sigma": finite_number(self.sigma, "sigma"),
            "depth": None if self.depth is None else whole_number(self.depth, "depth", layer + 1),
            "alpha": None if self.alpha is None else finite_number(self.alpha, "alpha"),
            "evidence": [dict(row) for row in self.evidence],
            "further": {
                whole_number(n, "further", 0): np.array(offset, np.float32)
                for n, offset in self.further.items()
            },
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        self.vector.flags.writeable = False
        if self.sigma <= 0:
            raise InputError(f"`sigma` is {self.sigma!r}. Give a number above 0.")
        for name in ("method", "model_id", "revision", "model_type"):
            if not isinstance(getattr(self, name), str | None):
                raise InputError(f"`{name}` is {getattr(self, name)!r}. Give a string, or None.")
        for n, offset in self.further.items():
            if n == layer or offset.shape != self.vector.shape or not np.isfinite(offset).all():
                raise InputError(
                    f"`further[{n}]` must be for another layer than {layer}, and hold "
                    f"{len(self.vector)} finite numbers."
                )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Direction):
            return NotImplemented
        ours, theirs = self._stored(), other._stored()
        return (
            (ours.fields, set(ours.offsets)) == (theirs.fields, set(theirs.offsets))
            and self.vector.shape == other.vector.shape
            # A file holds the product with sigma, which may round the last bit.
            and all(np.allclose(v, theirs.offsets[n], 1e-6, 0) for n, v in ours.offsets.items())
        )

    def offset(self, alpha: float) -> np.ndarray:
        """Return what steering at the strength `alpha` adds: alpha × sigma × vector."""
        return np.asarray(finite_number(alpha, "alpha") * self.sigma * self.vector)

    @contextmanager
    def applied(
        self, model: Any, alpha: float | None = None, *, layers: str | None = None
    ) -> Iterator[None]:
        """Steer a model for as long as a `with` block lasts.

        The offset is added to the layer's output at every position of every forward pass, so in
        the same precision greedy decoding gives the tokens that `steer` does. The model is restored
        when the block ends, also by an exception. Blocks may be nested, and their offsets add up.
        A model from `torch.compile` runs uncompiled inside the block, as compiled code skips hooks.

        Args:
            model: A causal transformers model, or a local one from `load_model`. The latter neither
                reads nor writes its call cache inside the block.
            alpha: The strength, in multiples of `sigma`. A negative one steers towards low. The
                default is the recommended strength, or 4 for a direction that has none.
            layers: The dotted path of the model's list of blocks, such as "model.layers". It is
                needed only if an error asks for it.

        Raises:
            InputError: The model is not loaded, not causal, or not the direction's own. Or, as it
                runs, it skips the layer, or the offset vanishes or overflows in its precision.

        Example:
            >>> from transformers import pipeline
            >>> chat = pipeline("text-generation", "HuggingFaceTB/SmolLM2-135M-Instruct")
            >>> polite = ut.fit_direction(chat.model, pd.read_csv("examples/politeness.csv"))
            >>> ask = [{"role": "user", "content": "What should I cook?"}]
            >>> with polite.applied(chat.model, alpha=4):
            ...     steered = chat(ask, max_new_tokens=12, do_sample=False)
            >>> steered == chat(ask, max_new_tokens=12, do_sample=False)
            False
        """
        from undertone.models.local.decoder import Decoder
        from undertone.models.local.edits import hooked, layer_changes
        from undertone.models.local.layers import find_layers, patched
        from undertone.steering.effect_check import taking_effect

        if hasattr(model, "spec"):
            model = load_decoder(model)
        network = model.network if isinstance(model, Decoder) else model
        knows_blocks = isinstance(model, Decoder) and layers is None
        blocks = model.layers if knows_blocks else find_layers(network, layers)
        self.check_fits(network, blocks, model.spec.id if isinstance(model, Decoder) else None)
        if alpha is None:
            alpha = DEFAULT_ALPHA if self.alpha is None else self.alpha
            if not alpha:
                raise InputError("The direction's own strength is 0. Give another as `alpha`.")
        edit = as_edit(self, alpha)
        with (
            patched(blocks[self.layer]),
            taking_effect(network, blocks, edit.by_layer if alpha else {}) as ran,
            hooked(blocks, layer_changes([edit], len(blocks))),
        ):
            yield
        if alpha and not ran:
            log.warning(
                "Nothing was steered, as the model did not run inside the `with` block. Generate "
                "inside it, with the very model that `applied` was given."
            )

    def check_fits(self, network: Any, blocks: Sequence[Any], name: str | None = None) -> None:
        """Refuse a model that the direction was not made for.

        Args:
            network: A transformers model.
            blocks: Its layers.
            name: Its Hub id or folder, if that is not the one in its config, as for an adapter.

        Raises:
            InputError: Its width, depth, architecture or name is not the direction's.
        """
        last = max([self.layer, *self.further])
        made_for = MadeFor(len(self.vector), last, self.depth, self.model_type, self.model_id)
        if message := mismatch(made_for, network.config, len(blocks), name):
            raise InputError(message)

    def for_any_model(self) -> Self:
        """Return a copy that any model of the same width and depth accepts, such as a fine-tune.

        It has no evidence, which was measured on the first model alone.
        """
        return replace(self, model_id=None, revision=None, model_type=None, evidence=())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the direction as a safetensors file, or as a control vector for llama.cpp.

        Either file has the other fields and a format version as JSON, under the key `undertone`.
        A GGUF holds the offset at the recommended strength, or at a strength of 1 if there is none.

        Args:
            path: Where to write. It ends in .safetensors or .gguf, and only a vector is replaced.

        Raises:
            InputError: The path has another suffix or cannot be written, or it is a GGUF and the
                layer is 0, which llama.cpp cannot steer.

        Example:
            >>> from tempfile import TemporaryDirectory
            >>> direction = ut.Direction([1.0, 2.0], layer=3)
            >>> with TemporaryDirectory() as folder:
            ...     direction.save(f"{folder}/polite.safetensors")
            ...     ut.Direction.load(f"{folder}/polite.safetensors") == direction
            True
        """
        write_vector(path, self._stored())

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], *, layers: Iterable[int] | None = None
    ) -> "Direction":
        """Read a direction. This needs no torch, and runs no code from the file.

        A control vector from `repeng` or llama.cpp has a vector for each of many layers. As in
        llama.cpp, all are added at once, and alpha is a multiple of them. `layer` is then the
        middle one, and `further` has the others.

        Args:
            path: A file that `save` wrote, or any control vector in GGUF.
            layers: Those of the file's layers to keep, such as range(10, 20). The default is all.

        Returns:
            The direction.

        Raises:
            InputError: The file is missing or damaged, holds no direction or not those layers, or
                is of a later format.
        """
        stored = read_vector(path)
        offsets = {n: offset for n, offset in stored.offsets.items() if offset.any()}
        known = {n: stored.fields[n] for n in cls._stored_fields() if n in stored.fields}
        if layers is not None and (wanted := set(layers)) != set(offsets):
            if not wanted or wanted - set(offsets):
                has = ", ".join(map(str, sorted(offsets)))
                raise InputError(f"{path} steers the layers {has}. Give some of them as `layers`.")
            offsets = {n: offsets[n] for n in wanted}
            # These describe all of the file's layers together.
            known = {n: known[n] for n in known.keys() - {"layer", "sigma", "alpha", "evidence"}}
        try:
            return from_offsets(offsets, **known)
        except (KeyError, IndexError, TypeError, InputError) as error:
            raise InputError(f"{path} holds no valid direction. {REMEDY}") from error

    @classmethod
    def _stored_fields(cls) -> list[str]:
        return [each.name for each in fields(cls) if each.name not in {"vector", "further"}]

    def _stored(self) -> StoredVector:
        header = {name: getattr(self, name) for name in self._stored_fields()}
        return StoredVector({self.layer: self.offset(1), **self.further}, header)


def from_offsets(offsets: Mapping[int, np.ndarray], **known: Any) -> Direction:
    """Make the direction that adds each layer's vector at a strength of 1.

    `known` has any other fields. Without `layer`, that is the middle one.
    """
    layer = known.pop("layer", sorted(offsets)[len(offsets) // 2])
    vector = np.asarray(offsets[layer], np.float64)
    further = {n: offset for n, offset in offsets.items() if n != layer}
    known.setdefault("sigma", np.linalg.norm(vector))
    return Direction(vector, layer, further=further, **known)


def as_edit(direction: Direction, alpha: float) -> "Addition":
    """Make the edit that adds a direction at a strength."""
    from undertone.models.local.edits import Addition  # here, as it loads torch

    further = {layer: alpha * offset for layer, offset in direction.further.items()}
    return Addition(direction.layer, direction.offset(alpha), further)
