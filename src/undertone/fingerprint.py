"""A hash of the library code and prompts that a script uses.

Snakemake does not see imports. Each rule has this hash in its `params`, so that an edit reruns the
rules that use the edited file, and no others.
"""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from undertone import corpora, models
from undertone.resources import PACKAGE

# Raised by hand, so that a harmless edit there does not repeat a night on a GPU.
VERSIONED = {"corpora": corpora.VERSION, "models": models.VERSION}
# Declarations that many rules share. The values of settings are in `params` already.
DECLARATIONS = {"errors.py", "files.py", "schema.py", "status.py", "storage.py"}
DECLARATIONS_ANYWHERE = {"settings.py", "tables.py"}
TEXT_FILES = (".yaml", ".html", ".css", ".csv")


def fingerprint(script: Path, package: Path = PACKAGE) -> str:
    """Hash what `script` reaches in `package`. Comments, docstrings and layout do not count."""
    contents: dict[str, str] = {}
    pending = list(_references(script, package))
    while pending:
        path = pending.pop()
        name = path.relative_to(package).as_posix()
        folder = name.partition("/")[0]
        if name in contents or name in DECLARATIONS or path.name in DECLARATIONS_ANYWHERE:
            continue
        if folder in VERSIONED:
            contents[folder] = str(VERSIONED[folder])
        elif path.suffix == ".py":
            contents[name] = _code(path)
            pending.extend(_references(path, package))
        elif path.suffix == ".yaml":
            contents[name] = _values(path)
        else:
            contents[name] = path.read_text(encoding="utf-8")
    return hashlib.sha256(repr(sorted(contents.items())).encode()).hexdigest()[:16]


@cache
def _references(module: Path, package: Path) -> tuple[Path, ...]:
    """The package's modules that `module` imports, and the text files that it names or globs."""
    names = (name for node in ast.walk(_parse(module)) for name in _file_names(node))
    paths = (package.glob(name) if "/*." in name else [package / name] for name in names)
    return tuple(path for found in paths for path in found if path.is_file())


def _file_names(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.ImportFrom(module=str(module), names=names) if module.startswith("undertone"):
            parts = module.split(".")[1:]
            yield "/".join(parts) + ".py"
            yield from ("/".join([*parts, alias.name]) + ".py" for alias in names)
        case ast.Constant(value=str(text)) if text.endswith(TEXT_FILES) and " " not in text:
            yield text


@cache
def _code(module: Path) -> str:
    tree = _parse(module)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(
            node
        ):
            del node.body[0]
    return ast.unparse(tree)


@cache
def _values(file: Path) -> str:
    return repr(yaml.safe_load(file.read_bytes()))


def _parse(module: Path) -> ast.Module:
    return ast.parse(module.read_bytes())
