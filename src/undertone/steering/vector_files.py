"""Reads and writes the two files that hold a steering vector: safetensors, and llama.cpp's GGUF.

Both keep a direction's fields as JSON under the key `undertone`. Neither needs torch.
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save

from undertone.errors import InputError
from undertone.files import replacing
from undertone.steering.model_match import llama_cpp_name
from undertone.storage import KEY, as_metadata, parse_header, read_header

SAFETENSORS, GGUF = ".safetensors", ".gguf"
ARCHITECTURE = "controlvector"
MODEL_HINT = f"{ARCHITECTURE}.model_hint"
UNKNOWN = "unknown"  # the hint of a direction that names no architecture
LAYER_TENSOR = r"direction\.(\d+)"
REMEDY = "Give a file that Direction.save wrote, or a llama.cpp control vector."


@dataclass(frozen=True)
class StoredVector:
    """What a file holds.

    Attributes:
        offsets: For each steered layer, what a strength of 1 adds to its output.
        fields: The direction's other fields. A file from elsewhere has only `model_type`, if that.
    """

    offsets: Mapping[int, np.ndarray]
    fields: Mapping[str, Any]


def write_vector(path: str | os.PathLike[str], stored: StoredVector) -> None:
    """Write a vector in the format of the path's suffix. Only another vector is replaced."""
    file = _checked_path(path)
    if file.is_file() and file.stat().st_size:
        try:
            read_vector(file)
        except InputError:  # such as a model's weights, which have the same suffixes
            raise InputError(
                f"{path} is no steering vector, and would be lost. Choose another path."
            ) from None
    write = _write_gguf if file.suffix.casefold() == GGUF else _write_safetensors
    try:
        with replacing(file) as partial:
            write(partial, stored)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Choose another path."
        ) from error


def read_vector(path: str | os.PathLike[str]) -> StoredVector:
    """Read a file that `write_vector` wrote, or a control vector from llama.cpp or `repeng`."""
    if not (file := _checked_path(path)).is_file():
        raise InputError(f"There is no file {file}. Correct the path.")
    read = _read_gguf if file.suffix.casefold() == GGUF else _read_safetensors
    try:
        return read(file)
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"{file} holds no valid direction. {REMEDY}") from error


def _write_safetensors(file: Path, stored: StoredVector) -> None:
    further = dict(stored.offsets)
    unit = further.pop(stored.fields["layer"]) / np.float32(stored.fields["sigma"])
    tensors = {"vector": unit, **_named(further, 1)}
    file.write_bytes(save(tensors, as_metadata({"direction": stored.fields})))


def _read_safetensors(file: Path) -> StoredVector:
    fields, tensors = read_header(file, REMEDY)["direction"], load_file(file)
    main = {fields["layer"]: tensors["vector"] * np.float32(fields["sigma"])}
    return StoredVector(main | _by_layer(tensors, 1), fields)


def _write_gguf(file: Path, stored: StoredVector) -> None:
    import gguf  # here, as few calls need it

    if 0 in stored.offsets:
        raise InputError(
            "llama.cpp cannot add a control vector to layer 0. Fit the direction at a later layer, "
            f"or save it as {SAFETENSORS}."
        )
    writer = gguf.GGUFWriter(file, ARCHITECTURE)
    writer.add_string(MODEL_HINT, llama_cpp_name(stored.fields["model_type"] or UNKNOWN))
    writer.add_uint32(f"{ARCHITECTURE}.layer_count", len(stored.offsets))
    writer.add_string(KEY, as_metadata({"direction": stored.fields})[KEY])
    # llama.cpp adds a tensor as it is, so the recommended strength is multiplied in.
    for name, tensor in _named(stored.offsets, stored.fields["alpha"] or 1).items():
        writer.add_tensor(name, tensor)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _read_gguf(file: Path) -> StoredVector:
    import gguf

    reader = gguf.GGUFReader(file)
    if reader.fields["general.architecture"].contents() != ARCHITECTURE:
        raise InputError(f"{file} is a model or an adapter, and no control vector. {REMEDY}")
    tensors = {tensor.name: tensor.data for tensor in reader.tensors}
    if KEY not in reader.fields:
        hint = reader.fields[MODEL_HINT].contents() if MODEL_HINT in reader.fields else None
        return StoredVector(
            _by_layer(tensors, 1), {"model_type": None if hint == UNKNOWN else hint}
        )
    fields = parse_header(reader.fields[KEY].contents(), file)["direction"]
    return StoredVector(_by_layer(tensors, fields["alpha"] or 1), fields)


def _named(offsets: Mapping[int, np.ndarray], strength: float) -> dict[str, np.ndarray]:
    return {f"direction.{n}": np.float32(strength) * offsets[n] for n in sorted(offsets)}


def _by_layer(tensors: Mapping[str, np.ndarray], strength: float) -> dict[int, np.ndarray]:
    named = ((re.fullmatch(LAYER_TENSOR, name), tensor) for name, tensor in tensors.items())
    return {int(name[1]): tensor / np.float32(strength) for name, tensor in named if name}


def _checked_path(path: str | os.PathLike[str]) -> Path:
    if (file := Path(path).expanduser()).suffix.casefold() not in (SAFETENSORS, GGUF):
        raise InputError(
            f"A direction is stored as safetensors or as GGUF, and {file} ends in neither "
            f"{SAFETENSORS} nor {GGUF}. Give a path that does."
        )
    return file
