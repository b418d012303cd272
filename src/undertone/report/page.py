"""report.html: one page that needs no network and no other file."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, StrictUndefined

from undertone.report.ledger import SUBSTITUTED
from undertone.report.verdict import Verdict
from undertone.resources import PACKAGE
from undertone.storage import Provenance, read_metadata, read_table

TEMPLATE, STYLE = "report/page.html", "report/page.css"


@dataclass(frozen=True)
class ShownItem:
    """A table as the report shows it: under its description, or as the figure that draws it."""

    name: str
    caption: str
    rows: pd.DataFrame
    png_base64: str | None
    title: str | None = None


@dataclass(frozen=True)
class Chapter:
    """A study that ran. `own_file` names the user's table, if that took the corpus's place."""

    study: str
    report_items: Sequence[ShownItem]
    findings: pd.DataFrame
    notice: str | None = None
    own_file: str | None = None
    minutes: float | None = None
    own_tables: Sequence[str] = ()  # how the user's tables were read
    subject: str = ""  # what the user asks about, which then stands for the study's name
    answers: pd.DataFrame | None = None

    @property
    def title(self) -> str:
        """What the page calls it."""
        name = self.subject or self.study
        return name[0].upper() + name[1:]


def minutes_logged(logs: Path, study: str) -> float | None:
    """Return the minutes that the jobs of `study` last took, by the folder `logs`, or None."""
    texts = (path.read_text("utf-8") for path in logs.rglob("*.log") if _is_of(study, path, logs))
    seconds = [float(found[1]) for text in texts if (found := re.search(r"done in (\S+) s", text))]
    return sum(seconds) / 60 if seconds else None


def _is_of(study: str, log: Path, logs: Path) -> bool:
    return log.relative_to(logs).parts[0].startswith(f"{study}_")


def load_item(path: Path, title: str | None = None) -> ShownItem:
    """Return what the report shows of `path`, a table or a PNG beside its table, under `title`."""
    table = path.with_suffix(".parquet")
    image = base64.b64encode(path.read_bytes()).decode() if path.suffix == ".png" else None
    return ShownItem(path.stem, read_metadata(table).description, read_table(table), image, title)


def render_page(
    claims: pd.DataFrame,
    chapters: Sequence[Chapter],
    usage: ShownItem,
    provenance: Provenance,
    packages: Mapping[str, str | None],
    settings: Mapping[str, Any],
) -> str:
    """Lay out the report.

    Args:
        claims: The ledger.
        chapters: The studies that ran.
        usage: The table of model calls.
        provenance: What made the results, for the list of models.
        packages: The version of each main library.
        settings: The settings to show, which must hold no path of this machine.

    Returns:
        The page as HTML, with its figures inside.
    """
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["cell"] = _cell
    environment.tests["null"] = pd.isna
    # Every row of a study has the same substitutions, so the page says them once.
    reasons = claims.reason.str.partition(SUBSTITUTED)
    claims = claims.assign(reason=reasons[0], substitutions=reasons[2])
    subjects = {chapter.study: chapter.subject for chapter in chapters if chapter.subject}
    return environment.from_string((PACKAGE / TEMPLATE).read_text(encoding="utf-8")).render(
        studies={c.study: claims[claims.study == c.study] for c in chapters if not c.own_file},
        style=(PACKAGE / STYLE).read_text(encoding="utf-8"),
        verdicts=list(Verdict),
        chapters=chapters,
        usage=replace(usage, rows=usage.rows.replace({"study": subjects})),
        models={name: _without_path(model) for name, model in provenance.models.items()},
        packages=packages,
        settings=settings,
        settings_yaml=yaml.safe_dump(dict(settings), sort_keys=False, default_flow_style=None),
    )


def _without_path(model: Mapping[str, Any]) -> dict[str, Any]:
    """A report is sent on, so a model's folder is given by its name alone."""
    paths = {key: Path(model[key]) for key in ("id", "base") if key in model}
    return {**model, **{key: path.name for key, path in paths.items() if path.is_absolute()}}


def _cell(value: object) -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        digits = 4 if 0 < abs(value) < 0.01 or 0.98 < abs(value) < 1 else 3
        return f"{value:.{digits}f}".replace("-", "\N{MINUS SIGN}")
    return f"{value:,}" if type(value) is int else str(value)
