"""A hash of the code and prompts that decide a job's results.

Snakemake does not see imports. Each rule has this hash in its `params`, so that an edit reruns the
rules that use the edited definition, and no others.
"""

import hashlib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import yaml

from undertone.resources import PACKAGE
from undertone.workflow.reruns.definitions import Reference, read_module

# Modules and packages that the hash leaves out, so that an edit there does not repeat a night on a
# GPU. Each has the tests that fail if it comes to change a result.
LEFT_OUT = {
    # They hand settings and tables to a job. The values are in its parameters and inputs.
    "workflow": "tests/workflow/test_job.py",
    "inputs.general_settings": "tests/workflow/test_settings.py",
    "models.catalogue": "tests/models/hosted/test_requests.py",
    "inputs.settings": "tests/inputs/test_tables.py",
    "storage": "tests/test_storage.py",
    "files": "tests/test_storage.py",
    # They fetch, store and count replies and files, and change none of them.
    "papers.sources": "tests/papers/corpora/test_download.py",
    "models.cache": "tests/models/test_pinned.py",
    "models.calls": "tests/models/test_pinned.py",
    "models.hosted.dispatch": "tests/models/hosted/test_stored.py",
    "models.hosted.faults": "tests/models/hosted/test_faults.py",
    "models.hosted.anthropic_client": "tests/models/hosted/test_stored.py",
    "models.hosted.openai_client": "tests/models/hosted/test_stored.py",
    "models.local.device": "tests/models/test_pinned.py",
    "models.local.hub": "tests/models/test_damage.py",
    "models.usage": "tests/models/hosted/test_spending.py",
    "progress": "tests/test_progress.py",
    # They pick a back end, whose hash is in the model's own parameter: see `model_parameter`.
    "models.load": "tests/models/test_pinned.py",
    "models.lookup": "tests/models/test_load.py",
}
# What a job hands to its script, which so uses it without importing it.
FROM_THE_JOB = {
    "job.bootstrap(": Reference("undertone.stats.bootstrap", "Bootstrap"),
    "job.decoder(": Reference("undertone.models.local.decoder", "Decoder"),
    "job.token_encoder(": Reference("undertone.models.local.encoders", "TokenEncoder"),
    "ANSWERS": Reference("undertone.report.answers", "as_trial"),
    "job.rng(": Reference("undertone.stats.bootstrap", "random_stream"),
}


def fingerprint(script: Path | None, names: Iterable[str] = (), package: Path = PACKAGE) -> str:
    """Hash a script and each definition that it reaches, wherever the library is installed.

    `names` are what it imports only as it runs, each as `undertone.module` or
    `undertone.module:name`. Comments, docstrings, layout, type hints, logging and the wording of
    errors do not count.
    """
    contents = reached(script, names, package)
    return hashlib.sha256(repr(sorted(contents.items())).encode()).hexdigest()[:16]


def reached(
    script: Path | None, names: Iterable[str] = (), package: Path = PACKAGE
) -> dict[str, str]:
    """Collect what `fingerprint` hashes: definitions by `module:name`, and prompt files by path."""
    contents: dict[str, str] = {}
    pending = [Reference(*name.split(":")) for name in names]
    for reference in pending:
        source = _source(reference.module, package)
        if source is None or not read_module(source).code_of(reference.name).text:
            raise ValueError(f"the library has no {':'.join(filter(None, reference))}")
    if script:
        whole = read_module(script).code_of(None)
        contents["script"] = whole.text
        pending += whole.references
        pending += [reference for call, reference in FROM_THE_JOB.items() if call in whole.text]
        contents |= _files(whole.files, package)
    seen = set()
    while pending:
        reference = _into_submodules(pending.pop(), package)
        source = _source(reference.module, package)
        if reference in seen or source is None or _is_left_out(reference.module):
            continue
        seen.add(reference)
        code = read_module(source).code_of(reference.name)
        contents[f"{reference.module}:{reference.name or '*'}"] = code.text
        contents |= _files(code.files, package)
        pending += [Reference(module or reference.module, name) for module, name in code.references]
    return contents


def _into_submodules(reference: Reference, package: Path) -> Reference:
    """`from a import b` followed by `b.c` is the name c of the module a.b, if there is one."""
    module, parts = reference.module, reference.name.split(".") if reference.name else []
    while parts and _source(f"{module}.{parts[0]}", package):
        module = f"{module}.{parts.pop(0)}"
    return Reference(module, parts[0] if parts else None)


def _is_left_out(module: str) -> bool:
    return any(f"{module}.".startswith(f"undertone.{name}.") for name in LEFT_OUT)


@cache
def _source(module: str, package: Path) -> Path | None:
    top, *parts = module.split(".")
    path = package.joinpath(*parts)
    candidates = [path / "__init__.py", path.with_suffix(".py")] if top == "undertone" else []
    # A Mac's disk would find the module `direction` when asked for the class `Direction`.
    return next((file for file in candidates if module.islower() and file.is_file()), None)


def _files(names: Iterable[str], package: Path) -> dict[str, str]:
    found = (package.glob(name) if "/*." in name else [package / name] for name in names)
    paths = (path for paths in found for path in paths if path.is_file())
    return {path.relative_to(package).as_posix(): _content(path) for path in paths}


@cache
def _content(file: Path) -> str:
    text = file.read_text(encoding="utf-8")
    return repr(yaml.safe_load(text)) if file.suffix == ".yaml" else text
