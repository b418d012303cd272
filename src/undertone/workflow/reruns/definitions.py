"""A Python file as its top-level definitions, each with the names and files that it uses."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

DATA_FILES = (".yaml", ".html", ".css", ".csv")
LOGGERS = {"log", "logging"}
# A class with another base may be pydantic's, whose type hints convert its values.
PLAIN_BASES = {"NamedTuple", "Protocol"}
ALWAYS = "<statements>"  # stands for what runs on import and defines no name


class Reference(NamedTuple):
    """A use of a module's name, or with None of the whole module. "" is the module that uses it."""

    module: str
    name: str | None = None


class Code(NamedTuple):
    """A definition without what decides no result, and what it uses."""

    text: str
    references: list[Reference]
    files: list[str]


class Module:
    """The definitions of one file.

    Args:
        source: The file's content.
    """

    def __init__(self, source: bytes) -> None:
        self._statements: dict[str, list[ast.stmt]] = defaultdict(list)
        self._imports: dict[str, str] = {}  # from a local name to the dotted one
        self._body = _Simplifier().visit(ast.parse(source)).body
        self._code: dict[str | None, Code] = {}
        for statement in self._body:
            if isinstance(statement, ast.Import | ast.ImportFrom):
                self._imports.update(_imported(statement))
            else:
                for name in _defined(statement):
                    self._statements[name].append(statement)

    def code_of(self, name: str | None) -> Code:
        """Look up a top-level name's code, or the file's. An import refers to its source."""
        if name not in self._code:
            self._code[name] = self._read(name)
        return self._code[name]

    def _read(self, name: str | None) -> Code:
        if name is None:
            nodes = [s for s in self._body if not isinstance(s, ast.Import | ast.ImportFrom)]
        else:
            nodes = [*self._statements.get(name, []), *self._statements.get(ALWAYS, [])]
        inside = [inner for node in nodes for inner in ast.walk(node)]
        imports = self._imports | {
            local: dotted
            for node in inside
            if isinstance(node, ast.Import | ast.ImportFrom)
            for local, dotted in _imported(node)
        }
        used = {chain for node in nodes for chain in _chains(node)} | {(name or ALWAYS,)}
        imported = sorted({".".join([imports[c[0]], *c[1:]]) for c in used if c[0] in imports})
        references = [Reference(*dotted.split(".", 1)) for dotted in imported]
        if name is not None:
            references += [Reference("", c[0]) for c in used if c[0] in self._statements]
        texts = (node.value for node in inside if isinstance(node, ast.Constant))
        files = [t for t in texts if isinstance(t, str) and t.endswith(DATA_FILES) and " " not in t]
        return Code("\n".join([*imported, *map(ast.unparse, nodes)]), references, files)


@cache
def read_module(path: Path) -> Module:
    """Parse a Python file into its definitions, once."""
    return Module(path.read_bytes())


def _imported(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str]]:
    for alias in node.names:
        if isinstance(node, ast.ImportFrom):
            yield alias.asname or alias.name, f"{node.module}.{alias.name}"
        else:
            top = alias.name.partition(".")[0]
            yield alias.asname or top, alias.name if alias.asname else top


def _defined(statement: ast.stmt) -> list[str]:
    match statement:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=targets):
            pass
        case ast.AnnAssign(target=target) | ast.AugAssign(target=target):
            targets = [target]
        case _:
            return [ALWAYS]
    return [n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)]


def _chains(node: ast.AST) -> Iterator[tuple[str, ...]]:
    """Each name under `node` with the attributes that follow it, such as ("np", "random")."""
    attributes: list[str] = []
    while isinstance(node, ast.Attribute):
        attributes.insert(0, node.attr)
        node = node.value
    if isinstance(node, ast.Name):
        yield (node.id, *attributes)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _chains(child)


class _Simplifier(ast.NodeTransformer):
    """Removes docstrings, type hints, logging and the wording of errors."""

    def __init__(self) -> None:
        self._hints_count = False

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Constant():
                return None
            case ast.Call(func=ast.Attribute(value=ast.Name(id=name))) if name in LOGGERS:
                return node if _assigns(node) else None
        return self.generic_visit(node)

    def visit_If(self, node: ast.If) -> Any:
        self.generic_visit(node)
        only_for_types = isinstance(node.test, ast.Name) and node.test.id == "TYPE_CHECKING"
        does_nothing = not (node.body or node.orelse or _assigns(node.test))
        return None if only_for_types or does_nothing else node

    def visit_Raise(self, node: ast.Raise) -> Any:
        return ast.Raise(node.exc.func) if isinstance(node.exc, ast.Call) else node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> Any:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> Any:
        return ast.arg(node.arg)

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        outer = self._hints_count
        self._hints_count = any(ast.unparse(base) not in PLAIN_BASES for base in node.bases)
        self.generic_visit(node)
        self._hints_count = outer
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if not self._hints_count:
            node.annotation = ast.Constant(None)
        return self.generic_visit(node)


def _assigns(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.NamedExpr) for inner in ast.walk(node))
