"""A methods paragraph's citations, which it writes as [@key], in words, LaTeX and BibTeX."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import starmap
from typing import Any

from undertone.report.contents import Chapter
from undertone.report.latex import escape
from undertone.resources import load_prompts

CITATION = re.compile(r" \[@([\w.-]+)\]")


def in_words(chapter: Chapter) -> str:
    """Return the methods paragraph of `chapter`, with each citation in brackets."""
    return _cited(chapter, str, lambda _, work: f" ({work['cited_as']})")


def in_latex(chapters: Iterable[Chapter]) -> tuple[str, str]:
    """Return the methods paragraphs of `chapters` as LaTeX, and the BibTeX of what they cite."""
    cited: dict[str, Any] = {}

    def cite(study: str, name: str, work: dict[str, Any]) -> str:
        # Published studies come from several runs, in which one name can stand for different
        # revisions or precisions of a model. Each then needs its own entry.
        free = f"{name}-{study}" if name in cited else name
        key = next((key for key, known in cited.items() if known == work), free)
        cited[key] = work
        return rf"~\cite{{{key}}}"

    paragraphs = [_cited(c, escape, partial(cite, c.study)) for c in chapters if c.methods]
    return "\n\n".join(paragraphs), "\n".join(starmap(_entry, cited.items()))


def _entry(key: str, work: dict[str, Any]) -> str:
    fields = "".join(f"  {name} = {{{value}}},\n" for name, value in work["fields"].items())
    return f"@{work['type']}{{{key},\n{fields}}}\n"


def _cited(
    chapter: Chapter, text: Callable[[str], str], cite: Callable[[str, dict[str, Any]], str]
) -> str:
    """A key that is no work's stays text, as a user's words may look like a citation."""
    works, parts = _works(chapter), CITATION.split(chapter.methods)
    parts[::2] = map(text, parts[::2])
    parts[1::2] = (cite(k, works[k]) if k in works else text(f" [@{k}]") for k in parts[1::2])
    return "".join(parts)


def _works(chapter: Chapter) -> dict[str, Any]:
    models = {name: _model(name, record) for name, record in chapter.models.items()}
    return {**models, **load_prompts("report/references.yaml")}


def _model(name: str, record: dict[str, Any]) -> dict[str, Any]:
    # A commit is cut short, and a hosted model's snapshot is not.
    revision = re.sub(r"^([0-9a-f]{7})[0-9a-f]{33}$", r"\1", record.get("revision") or "")
    revision = revision and f", revision {revision}"
    dtype = f", in {record['dtype']}" if record.get("dtype") else ""
    fields = {"key": escape(name), "title": f"{{{escape(record['id'])}}}"}
    fields["howpublished"] = escape(f"Model{revision}{dtype}")
    return {"cited_as": f"{record['id']}{revision}{dtype}", "type": "misc", "fields": fields}
