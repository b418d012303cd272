"""Every public function says what it does, what it takes and what it gives."""

import ast
import re

import pytest
from support import ROOT

FILES = sorted([*(ROOT / "src").rglob("*.py"), *(ROOT / "scripts").rglob("*.py")])
RESULT = re.compile(r"^(Return|Yield)\b|^(Returns|Yields):$", re.MULTILINE)


def faults(body):
    for node in body:
        if not isinstance(node, ast.FunctionDef | ast.ClassDef) or node.name.startswith("_"):
            continue
        if not (text := ast.get_docstring(node)):
            yield f"{node.name} has no docstring"
        elif isinstance(node, ast.FunctionDef):
            yield from function_faults(node, text)
        if isinstance(node, ast.ClassDef):
            yield from faults(node.body)


def function_faults(node, text):
    for name in (arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)):
        if name not in {"self", "cls"} and not re.search(rf"`{name}`|\b{name}:", text):
            yield f"{node.name} does not explain `{name}`"
    is_property = any("property" in ast.unparse(d) for d in node.decorator_list)
    gives_nothing = ast.unparse(node.returns) in {"None", "NoReturn", "Iterator[None]"}
    if not (is_property or gives_nothing or RESULT.search(text)):
        yield f"{node.name} does not say what it returns"


@pytest.mark.parametrize("folder", sorted({str(path.parent.relative_to(ROOT)) for path in FILES}))
def test_modules_and_public_definitions_are_explained(folder):
    found = []
    for path in (ROOT / folder).glob("*.py"):
        tree = ast.parse(path.read_text(encoding="utf-8"))
        found += [] if ast.get_docstring(tree) else [f"{path.name} has no docstring"]
        found += [f"{path.name}: {fault}" for fault in faults(tree.body)]
    assert not found, "\n".join(found)
