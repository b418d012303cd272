"""The folder paper/: the report's tables as LaTeX and CSV, its methods, and their BibTeX."""

from pathlib import Path

import pandas as pd

from undertone.report.contents import LEDGER_FILE, Contents
from undertone.report.latex import longtable
from undertone.report.references import in_latex
from undertone.report.rendering import readable
from undertone.report.tables import ANSWERS, CLAIMS
from undertone.storage import read_metadata, read_table

PAPER_FOLDER = "paper"
# The columns of the two long tables that fit a page. Their CSV has them all.
PRINTED = {
    "claims": ["claim_id", "subject", "value", "ci_low", "ci_high", "threshold", "verdict"],
    "answers": ["subject", "question", "answer", "value", "ci_low", "ci_high", "n"],
}
FORMULA = r"^(?=[=+\-@\t\r])"


def write_paper_files(folder: Path, contents: Contents) -> None:
    """Write what a paper needs into paper/, in a run's folder or the published one."""
    (paper := folder / PAPER_FOLDER).mkdir(exist_ok=True)
    for name, (rows, caption) in _tables(folder, contents).items():
        as_csv(rows).to_csv(paper / f"{name}.csv", index=False, encoding="utf-8-sig")
        printed = readable(rows[PRINTED.get(name, list(rows))])
        (paper / f"{name}.tex").write_text(longtable(printed, caption), encoding="utf-8")
    methods, bibtex = in_latex(contents.chapters)
    (paper / "methods.tex").write_text(f"{methods}\n", encoding="utf-8")
    (paper / "references.bib").write_text(bibtex, encoding="utf-8")


def as_csv(rows: pd.DataFrame) -> pd.DataFrame:
    """Return `rows` with an apostrophe before each text that a spreadsheet would run."""
    texts = rows.select_dtypes("str")
    return rows.assign(
        **{name: texts[name].str.replace(FORMULA, "'", regex=True) for name in texts}
    )


def _tables(folder: Path, contents: Contents) -> dict[str, tuple[pd.DataFrame, str]]:
    tables = {}
    if tested := [chapter.study for chapter in contents.chapters if not chapter.own_file]:
        claims = read_table(folder / LEDGER_FILE)
        tables["claims"] = claims[claims.study.isin(tested)], CLAIMS.description
    if paths := [folder / c.study / "answers.parquet" for c in contents.chapters if c.has_answers]:
        trials = dict.fromkeys(c.trial for c in contents.chapters if c.has_answers and c.trial)
        answers = pd.concat(map(read_table, paths), ignore_index=True)
        tables["answers"] = answers, " ".join([*trials, ANSWERS.description])
    for chapter in contents.chapters:
        for item in (item for item in chapter.items if item.layout != "code"):
            name = item.path.stem if item.is_figure else f"{chapter.study}_{item.path.stem}"
            path = (folder / item.path).with_suffix(".parquet")
            caption = item.title if item.is_figure else read_metadata(path).description
            tables[name] = read_table(path), f"{chapter.trial} {caption}".strip()
    return tables
