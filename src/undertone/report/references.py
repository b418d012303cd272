"""A methods paragraph's citations, which it writes as [@key], in words, LaTeX and BibTeX."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from undertone.report.contents import Chapter
from undertone.report.latex import escape
from undertone.resources import load_prompts

CITATION = re.compile(r" \[@([\w.-]+)\]")


def in_words(chapter: Chapter) -> str:
    """Return the methods paragraph of `chapter`, with each citation in brackets."""
    works = _works(chapter)
    return _cited(chapter, str, lambda key: f" ({works[key]['cited_as']})")


def in_latex(chapter: Chapter) -> str:
    """Return the methods paragraph of `chapter` as LaTeX."""
    return _cited(chapter, escape, lambda key: rf"~\cite{{{key}}}")


def bibtex(chapters: Iterable[Chapter]) -> str:
    """Return an entry for each work that the methods paragraphs of `chapters` cite."""
    cited = {
        key: work
        for chapter in chapters
        for key, work in _works(chapter).items()
        if key in CITATION.findall(chapter.methods)
    }
    return "\n".join(
        f"@{work['type']}{{{key},\n"
        + "".join(f"  {name} = {{{value}}},\n" for name, value in work["fields"].items())
        + "}\n"
        for key, work in cited.items()
    )


def _cited(chapter: Chapter, text: Callable[[str], str], cite: Callable[[str], str]) -> str:
    """A key that is no work's stays text, as a user's words may look like a citation."""
    works, parts = _works(chapter), CITATION.split(chapter.methods)
    parts[::2] = map(text, parts[::2])
    parts[1::2] = (cite(key) if key in works else text(f" [@{key}]") for key in parts[1::2])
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
