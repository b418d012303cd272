"""Writes api.md from the docstrings: python docs/api.py > docs/api.md"""

import inspect
import re
from collections.abc import Iterator
from textwrap import dedent, fill
from typing import Any

from docstring_parser import DocstringStyle, parse

import undertone
from undertone import storage

OFFERED = {
    **{f"ut.{name}": getattr(undertone, name) for name in undertone.__all__},
    **{f"undertone.storage.{f.__name__}": f for f in (storage.read_table, storage.read_metadata)},
}
OPENING = """# API reference

These functions and classes are offered: a program that uses them keeps working in later releases.
So does a [stance method](stance.md#adding-a-method) that uses `desk.write` and `desk.decide`. All
else in the package is internal. This page is made from the docstrings, and the tests run its
examples in a checkout, after these imports:

```python
import pandas as pd
import undertone as ut
```
"""


def page() -> Iterator[str]:
    yield OPENING
    yield "| name | what it is for |\n| --- | --- |"
    for name, thing in OFFERED.items():
        summary = inspect.getdoc(thing).partition("\n\n")[0].replace("\n", " ")
        yield f"| [`{name}`](#{name.replace('.', '').lower()}) | {summary} |"
    for name, thing in OFFERED.items():
        yield from entry("##", name, thing)
        for member in vars(thing) if inspect.isclass(thing) else ():
            value = getattr(thing, member)
            if member[0] != "_" and (inspect.isroutine(value) or isinstance(value, property)):
                yield from entry("###", f"{thing.__name__}.{member}", value)


def entry(heading: str, name: str, thing: Any) -> Iterator[str]:
    text = inspect.getdoc(thing)
    doc = parse(text, DocstringStyle.GOOGLE)
    yield f"\n{heading} `{name}`\n"
    if inspect.isroutine(thing):
        call = fill(f"{name}({parameters(thing)})", 100, subsequent_indent="    ")
        yield f"```text\n{call}\n```\n"
    yield re.split(r"\n\n[A-Z]\w+:\n", text)[0]
    if doc.params:
        yield f"\n| {'argument' if inspect.isroutine(thing) else 'attribute'} | meaning |"
        yield "| --- | --- |"
        yield from (f"| `{row.arg_name}` | {one_line(row.description)} |" for row in doc.params)
    if result := re.search(r"^(Returns|Yields):\n((?:(?: .*)?(?:\n|$))+)", text, re.MULTILINE):
        yield f"\n**{result[1]}.** {dedent(result[2]).strip()}"
    for error in doc.raises:
        yield f"\n**Raises `{error.type_name}`.** {one_line(error.description)}"
    for example in doc.examples:
        yield f"\n```pycon\n{example.description}\n```"


def parameters(function: Any) -> str:
    """The signature without its types, which the table of arguments gives in words."""
    given = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in given if p.name != "self"]
    return str(inspect.Signature(bare))[1:-1].replace("'", '"')


def one_line(text: str) -> str:
    return " ".join(text.split())


if __name__ == "__main__":
    print(*page(), sep="\n")
