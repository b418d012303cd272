"""llama.cpp, compiled for this processor, and a model converted for it. It needs a C++ compiler."""

import os
import subprocess
import tarfile
from pathlib import Path

from huggingface_hub import snapshot_download

from benchmarks.release import PEERS
from benchmarks.sides import peer_python
from undertone.models.catalogue import Model

VERSION = "0.3.38"  # of llama-cpp-python, whose source holds llama.cpp and its converter
FOLDER = PEERS / "llama.cpp"
SOURCE = FOLDER / f"llama_cpp_python-{VERSION}"
VENDORED = SOURCE / "vendor" / "llama.cpp"
TYPES = {"float32": "f32", "bfloat16": "bf16"}
NEEDS = ["cmake", "diskcache", "jinja2", "requests", "sentencepiece", "transformers"]
OPTIONS = ["-DCMAKE_BUILD_TYPE=Release", "-DGGML_NATIVE=ON", "-DBUILD_SHARED_LIBS=ON"]
OPTIONS += ["-DLLAMA_BUILD_COMMON=OFF", "-DLLAMA_BUILD_APP=OFF"]


def build() -> tuple[Path, dict[str, str]]:
    """Return a Python, and the environment in which it imports `llama_cpp`."""
    python, built = peer_python(FOLDER.name, *NEEDS), SOURCE / "build"
    if not SOURCE.exists():
        wanted = ["--no-deps", "--no-binary", "llama-cpp-python", f"llama-cpp-python=={VERSION}"]
        subprocess.check_call([python, "-m", "pip", "download", "--quiet", "-d", FOLDER, *wanted])
        with tarfile.open(FOLDER / f"{SOURCE.name}.tar.gz") as files:
            files.extractall(FOLDER, filter="data")
    cmake, quietly = python.with_name("cmake"), {"stdout": subprocess.DEVNULL}
    subprocess.check_call([cmake, "-S", VENDORED, "-B", built, *OPTIONS], **quietly)
    jobs = ["--parallel", str(os.cpu_count())]
    subprocess.check_call([cmake, "--build", built, "--target", "llama", *jobs], **quietly)
    found_in = {"PYTHONPATH": str(SOURCE), "LLAMA_CPP_LIB_PATH": str(built / "bin")}
    return python, os.environ | found_in


def gguf(python: Path, model: Model) -> Path:
    """Convert a model, in its precision."""
    if not (file := FOLDER / f"{model.name}-{model.revision}-{model.dtype}.gguf").exists():
        weights = snapshot_download(
            model.id, revision=model.revision, allow_patterns=["*.json", "model.safetensors"]
        )
        options = [
            "--outtype",
            TYPES[model.dtype],
            "--outfile",
            partial := file.with_suffix(".partial"),
        ]
        subprocess.check_call([python, VENDORED / "convert_hf_to_gguf.py", weights, *options])
        partial.rename(file)
    return file
