"""report.html: one page that needs no network and no other file."""

import base64
import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from PIL import Image

from undertone.report.contents import LEDGER_FILE, Chapter, Contents, Item
from undertone.report.findings import said_of
from undertone.report.ledger import SUBSTITUTED
from undertone.report.references import in_latex, in_words
from undertone.report.rendering import readable, render, with_examples
from undertone.storage import read_metadata, read_table


@dataclass(frozen=True)
class ShownItem:
    """A report item with what its files hold: a table's rows, or a figure's picture."""

    item: Item
    caption: str
    rows: pd.DataFrame
    png_base64: str | None
    findings: str


def render_page(folder: Path, contents: Contents) -> str:
    """Lay out the report of a run's folder, or the published one, with its figures inside."""
    claims = read_table(folder / LEDGER_FILE)
    # Every row of a study has the same substitutions, so the page says them once.
    reasons = claims.reason.str.partition(SUBSTITUTED)
    claims = claims.assign(reason=reasons[0], substitutions=reasons[2])
    chapters = contents.chapters
    return render(
        "report.html",
        heading=", ".join(filter(None, (c.subject for c in chapters))) or contents.name,
        parts=[_part(folder, chapter, claims) for chapter in chapters],
        readable=readable,
        with_examples=with_examples,
    )


def _part(folder: Path, chapter: Chapter, claims: pd.DataFrame) -> dict[str, Any]:
    findings = read_table(folder / chapter.study / "findings.parquet")
    shown = [_load(folder, item, findings) for item in chapter.items]
    return {
        "chapter": chapter,
        "lead": next((one for one in shown if one.item == chapter.lead), None),
        "shown": [one for one in shown if one.item != chapter.lead],
        "claims": None if chapter.own_file else claims[claims.study == chapter.study],
        "usage": pd.DataFrame(chapter.usage),
        "methods": in_words(chapter),
        "bibtex": in_latex([chapter])[1],
        "settings": yaml.safe_dump(chapter.settings, sort_keys=False, default_flow_style=None),
    }


def _load(folder: Path, item: Item, findings: pd.DataFrame) -> ShownItem:
    table = (path := folder / item.path).with_suffix(".parquet")
    image = _embedded(path) if item.is_figure else None
    said = said_of(findings, path.stem)
    return ShownItem(item, read_metadata(table).description, read_table(table), image, said)


def _embedded(picture: Path) -> str:
    """A figure has few colours, and with a palette it takes about a third of the bytes."""
    with Image.open(picture) as image:
        image.convert("RGB").quantize().save(smaller := io.BytesIO(), "PNG")
    return base64.b64encode(smaller.getvalue()).decode()
