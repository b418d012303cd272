"""A steering vector, which can be applied to a model and saved. Only applying it needs torch."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load_file, save

from undertone.errors import InputError
from undertone.files import replacing
from undertone.models.header import as_metadata, read_header
from undertone.steering.arguments import finite_number, load_decoder, whole_number

SUFFIX = ".safetensors"
UNIT_TOLERANCE = 1e-6  # a vector this near to length 1 is kept bit for bit


@dataclass(frozen=True, eq=False)
class Direction:
    """A direction in one layer of a model's residual stream, with the scale to steer it by.

    `fit_direction` makes one. To use a vector from elsewhere, give it here with its layer.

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

    def __post_init__(self) -> None:
        layer = whole_number(self.layer, "layer", 0)
        checked = {
            "vector": unit_vector(self.vector, "`vector`").astype(np.float32),
            "layer": layer,
            "sigma": finite_number(self.sigma, "sigma"),
            "depth": None if self.depth is None else whole_number(self.depth, "depth", layer + 1),
        }
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        self.vector.flags.writeable = False
        if self.sigma <= 0:
            raise InputError(f"`sigma` is {self.sigma!r}. Give a number above 0.")
        for name in ("method", "model_id", "revision"):
            if not isinstance(getattr(self, name), str | None):
                raise InputError(f"`{name}` is {getattr(self, name)!r}. Give a string, or None.")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Direction):
            return NotImplemented
        return np.array_equal(self.vector, other.vector) and self._header() == other._header()

    def offset(self, alpha: float) -> np.ndarray:
        """Return what steering at the strength `alpha` adds: alpha × sigma × vector."""
        return np.asarray(finite_number(alpha, "alpha") * self.sigma * self.vector)

    @contextmanager
    def applied(self, model: Any, alpha: float = 4, *, layers: str | None = None) -> Iterator[None]:
        """Steer a model for as long as a `with` block lasts.

        The offset is added to the layer's output at every position of every forward pass, so in
        the same precision greedy decoding gives the tokens that `steer` does. The model is restored
        when the block ends, also by an exception. Blocks may be nested, and their offsets add up.

        Args:
            model: A causal transformers model, or a local one from `load_model`. The latter neither
                reads nor writes its call cache inside the block.
            alpha: The strength, in multiples of `sigma`. A negative one steers towards low.
            layers: The dotted path of the model's list of blocks, such as "model.layers". It is
                needed only if an error asks for it.

        Raises:
            InputError: The model is not loaded, not causal, or of another width or depth.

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
        from undertone.models.local.edits import Addition, hooked, layer_changes
        from undertone.models.local.layers import find_layers
        from undertone.models.local.patches import patched

        if hasattr(model, "spec"):
            model = load_decoder(model)
        network = model.network if isinstance(model, Decoder) else model
        knows_blocks = isinstance(model, Decoder) and layers is None
        blocks = model.layers if knows_blocks else find_layers(network, layers)
        self.check_fits(network, blocks)
        changes = layer_changes([Addition(self.layer, self.offset(alpha))], len(blocks))
        with patched(blocks[self.layer]), hooked(blocks, changes):
            yield

    def check_fits(self, network: Any, blocks: Sequence[Any]) -> None:
        """Refuse a model of another shape. One of the same shape, such as a fine-tune, is accepted.

        Args:
            network: A transformers model.
            blocks: Its layers.

        Raises:
            InputError: Its width or depth is not the direction's.
        """
        width, depth = network.config.get_text_config().hidden_size, len(blocks)
        if width != len(self.vector):
            problem = f"has width {len(self.vector)}, and this model {width}"
        elif self.depth not in (None, depth):
            problem = f"is for a model of {self.depth} layers, and this one has {depth}"
        elif self.layer >= depth:
            problem = f"is for layer {self.layer}, and this model's last is {depth - 1}"
        else:
            return
        source = f"'{self.model_id}'" if self.model_id else "the model that it was made for"
        raise InputError(f"The direction {problem}. Use {source}, or fit it again on this model.")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the direction as a safetensors file.

        The file holds the tensor `vector`. The other fields and a format version are JSON in its
        metadata, under the key `undertone`.

        Args:
            path: Where to write. It must end in .safetensors, and a file there is replaced.

        Raises:
            InputError: The path has another suffix, or cannot be written.

        Example:
            >>> from tempfile import TemporaryDirectory
            >>> direction = ut.Direction([1.0, 2.0], layer=3)
            >>> with TemporaryDirectory() as folder:
            ...     direction.save(f"{folder}/polite.safetensors")
            ...     ut.Direction.load(f"{folder}/polite.safetensors") == direction
            True
        """
        content = save({"vector": self.vector}, as_metadata({"direction": self._header()}))
        try:
            with replacing(_checked_path(path)) as partial:
                partial.write_bytes(content)
        except OSError as error:
            raise InputError(
                f"{path} cannot be written ({error.strerror}). Choose another path."
            ) from error

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a direction that `save` wrote. This needs no torch, and runs no code from the file.

        Args:
            path: The .safetensors file.

        Returns:
            The direction.

        Raises:
            InputError: The file is missing or damaged, holds no direction, or is of a later format.
        """
        if not (file := _checked_path(path)).is_file():
            raise InputError(f"There is no file {file}. Correct the path.")
        remedy = "Give a file that Direction.save wrote."
        header = read_header(file, remedy)
        try:
            stored = {name: header["direction"][name] for name in cls._stored_fields()}
            return cls(load_file(file)["vector"], **stored)
        except (KeyError, TypeError, InputError) as error:
            raise InputError(f"{file} holds no valid direction. {remedy}") from error

    @classmethod
    def _stored_fields(cls) -> list[str]:
        return [each.name for each in fields(cls) if each.name != "vector"]

    def _header(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._stored_fields()}


def unit_vector(values: Any, name: str) -> np.ndarray:
    """Scale a vector to length 1.

    Args:
        values: Anything that numpy can read as one row of real numbers.
        name: What an error calls it.

    Returns:
        A new float64 array.

    Raises:
        InputError: It has another shape or type, is all zeros, or is not finite.
    """
    try:
        vector = np.asarray(values).astype(np.float64, casting="same_kind")
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{name} is of type {type(values).__name__}, which cannot be read as real numbers. "
            "Give a numpy array or a list."
        ) from error
    if vector.ndim != 1 or len(vector) < 2:
        raise InputError(f"{name} has the shape {vector.shape}. It must have the shape (width,).")
    if not 0 < (length := np.linalg.norm(vector)) < np.inf:
        problem = "is all zeros" if length == 0 else "holds NaN or infinity"
        raise InputError(f"{name} {problem}, and so points nowhere. It must be finite and nonzero.")
    return vector if abs(length - 1) < UNIT_TOLERANCE else np.asarray(vector / length)


def _checked_path(path: str | os.PathLike[str]) -> Path:
    if (file := Path(path).expanduser()).suffix.casefold() != SUFFIX:
        raise InputError(
            f"A direction is stored only as safetensors, and {file} does not end in {SUFFIX}. "
            "Give a path that does."
        )
    return file
