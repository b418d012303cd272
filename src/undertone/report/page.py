"""report.html: one page that needs no network and no other file."""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, StrictUndefined

from undertone.report.ledger import SUBSTITUTED
from undertone.report.verdict import Verdict
from undertone.resources import PACKAGE
from undertone.storage import Provenance, read_metadata, read_table

TEMPLATE = "report/page.html"


@dataclass(frozen=True)
class Exhibit:
    """A table under its own description, or the figure that draws it."""

    name: str
    caption: str
    rows: pd.DataFrame
    png_base64: str | None


def load_exhibit(path: Path) -> Exhibit:
    """From a table, or from a figure that lies beside its table."""
    table = path.with_suffix(".parquet")
    image = base64.b64encode(path.read_bytes()).decode() if path.suffix == ".png" else None
    return Exhibit(path.stem, read_metadata(table).description, read_table(table), image)


def render_page(
    claims: pd.DataFrame,
    exhibits: Mapping[str, Sequence[Exhibit]],
    usage: Exhibit,
    provenance: Provenance,
    packages: Mapping[str, str | None],
    settings: Mapping[str, Any],
) -> str:
    """`exhibits` holds those of each study that ran."""
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["cell"] = _cell
    environment.tests["null"] = pd.isna
    # Every row of a study has the same substitutions, so the page says them once.
    reasons = claims.reason.str.partition(SUBSTITUTED)
    claims = claims.assign(reason=reasons[0], substitutions=reasons[2])
    return environment.from_string((PACKAGE / TEMPLATE).read_text(encoding="utf-8")).render(
        studies=dict(list(claims.groupby("study", sort=False))),
        verdicts=list(Verdict),
        exhibits=exhibits,
        usage=usage,
        models=provenance.models,
        packages=packages,
        settings=settings,
        settings_yaml=yaml.safe_dump(dict(settings), sort_keys=False, default_flow_style=None),
    )


def _cell(value: object) -> str:
    if pd.isna(value):
        return "\N{EN DASH}"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        digits = 4 if 0 < abs(value) < 0.01 or 0.98 < abs(value) < 1 else 3
        return f"{value:.{digits}f}".replace("-", "\N{MINUS SIGN}")
    return f"{value:,}" if type(value) is int else str(value)
