"""What may be committed and cited: the ledger and the figures, none of which holds corpus text."""

import re
import shutil
from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

from undertone.errors import InputError
from undertone.report.findings import estimate, listed, number
from undertone.report.ledger import SUBSTITUTED
from undertone.report.tables import CLAIMS
from undertone.report.verdict import Verdict
from undertone.storage import read_metadata, read_table, write_table

LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": "$<$",
    ">": "$>$",
    "|": "$|$",
    "\N{MINUS SIGN}": "$-$",
    "α": r"$\alpha$",
}


def publish(claims: Path, figures: Sequence[Path], studies: Collection[str], folder: Path) -> None:
    """Copy a run's ledger and figures to the folder of published results.

    Args:
        claims: The run's `claims.parquet`.
        figures: The PNG of each figure. Its PDF and its table go with it.
        studies: The studies whose files and rows are replaced. Those of the others are kept.
        folder: Where to publish.

    Raises:
        InputError: If verdicts on the real corpora would be replaced by a run that has none.
    """
    ledger, made = read_table(claims), read_metadata(claims).provenance
    if (earlier := folder / claims.name).exists():
        order, kept = ledger.study.unique().tolist(), read_table(earlier)
        if lost := (_tested(kept) - _tested(ledger)).intersection(studies):
            raise InputError(
                f"{folder} has verdicts on the real corpora for {listed(sorted(lost))}, and this "
                "run has none. Run with another results_dir, or move that folder away first."
            )
        parts = [ledger[ledger.study.isin(studies)], kept[~kept.study.isin(studies)]]
        ledger = pd.concat(parts).sort_values(
            "study", key=lambda s: s.map(order.index), kind="stable"
        )
        made = read_metadata(earlier).provenance | made
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    write_table(earlier, ledger, CLAIMS, made)
    (folder / "claims.md").write_text(as_markdown(ledger), encoding="utf-8")
    (folder / "claims.tex").write_text(as_latex(ledger), encoding="utf-8")
    for stale in (path for study in studies for path in folder.glob(f"figures/{study}_*")):
        stale.unlink()
    for figure in figures:
        for suffix in (".png", ".pdf", ".parquet"):
            shutil.copy(figure.with_suffix(suffix), folder / "figures")


def as_markdown(ledger: pd.DataFrame) -> str:
    """Return the `ledger` as a Markdown table, with each study's substitutions below it."""
    shown = _shown(ledger).assign(reason=ledger.reason.str.partition(SUBSTITUTED)[0].array)
    rows = [list(shown), ["---"] * shown.shape[1], *shown.map(_markdown).to_numpy()]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    swapped = ledger.reason.str.partition(SUBSTITUTED)[2].groupby(ledger.study, sort=False).first()
    notes = "".join(f"\n- Substituted in {s}: {_markdown(t)}" for s, t in swapped.items() if t)
    return f"# The ledger\n\n{table}{notes}\n"


def as_latex(ledger: pd.DataFrame) -> str:
    """Return the `ledger` as a LaTeX longtable."""
    shown = (
        _shown(ledger).drop(columns="claim").map(lambda cell: cell.translate(str.maketrans(LATEX)))
    )
    header, *rows = (" & ".join(row) + r" \\" for row in [list(shown), *shown.to_numpy()])
    opening = [r"% Needs \usepackage{booktabs,longtable}", r"\begin{longtable}{lp{4cm}p{3cm}rll}"]
    head = [r"\toprule", header, r"\midrule", r"\endhead"]
    return "\n".join([*opening, *head, *rows, r"\bottomrule", r"\end{longtable}", ""])


def _tested(ledger: pd.DataFrame) -> set[str]:
    return set(ledger.study[(ledger.setup != "sample") & (ledger.verdict != Verdict.NOT_RUN)])


def _shown(ledger: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "id": ledger.claim_id,
        "claim": ledger.claim,
        "subject": ledger.subject.fillna(""),
        "value (interval)": [
            "" if pd.isna(r.value) else estimate(r, ".3f") for r in ledger.itertuples()
        ],
        "threshold": ["" if pd.isna(value) else number(value, ".3f") for value in ledger.threshold],
        "verdict": ledger.verdict,
        "setup": ledger.setup,
    }
    return pd.DataFrame({name: list(values) for name, values in columns.items()})


def _markdown(text: str) -> str:
    return re.sub(r"([\\|<>*_`\[\]$&])", r"\\\1", " ".join(text.split()))
