"""What may be committed and cited: the report, without the items that quote a text."""

import re
import shutil
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from undertone.errors import InputError
from undertone.files import rewriting
from undertone.report.contents import CONTENTS_FILE, LEDGER_FILE, PAGE_FILE, Chapter, Contents
from undertone.report.findings import estimate, number
from undertone.report.latex import longtable
from undertone.report.ledger import SUBSTITUTED
from undertone.report.page import render_page
from undertone.report.paper import PAPER_FOLDER, write_paper_files
from undertone.report.privacy import for_publishing
from undertone.report.tables import CLAIMS
from undertone.report.verdict import Verdict
from undertone.storage import concatenate_tables, read_metadata, read_table, write_table
from undertone.wording import listed


def publish(run: Path, folder: Path) -> None:
    """Copy a run's report, with its ledger, figures and tables, and leave out all quoted text.

    The files and rows of the run's studies are replaced, and those of the others are kept. So is a
    file that a person has added. One that they have changed goes to the run's folder kept/. A run
    without verdicts on the real corpora may not replace such verdicts.
    """
    contents = Contents.read(run / CONTENTS_FILE)
    chapters = {chapter.study: _without_text(chapter) for chapter in contents.chapters}
    with rewriting(folder, run) as delete:
        ledger = _publish_ledger(run, folder, chapters)
        replaced = [
            f"{place}*" for study in chapters for place in (f"figures/{study}_", f"{study}/")
        ]
        for pattern in (*replaced, f"{PAPER_FOLDER}/*"):
            for stale in list(folder.glob(pattern)):
                delete(stale)
        for chapter in chapters.values():
            _copy_files(run, folder, chapter)
        if (earlier := folder / CONTENTS_FILE).exists():
            chapters = {c.study: c for c in Contents.read(earlier).chapters} | chapters
        contents.chapters = [chapters[s] for s in ledger.study.unique() if s in chapters]
        contents.write(earlier)
        (folder / PAGE_FILE).write_text(render_page(folder, contents), encoding="utf-8")
        write_paper_files(folder, contents)


def as_markdown(ledger: pd.DataFrame) -> str:
    """Return the `ledger` as a Markdown table, with each study's substitutions below it."""
    shown = _shown(ledger).assign(reason=ledger.reason.str.partition(SUBSTITUTED)[0].array)
    rows = [list(shown), ["---"] * shown.shape[1], *shown.map(_markdown).to_numpy()]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    swapped = ledger.reason.str.partition(SUBSTITUTED)[2].groupby(ledger.study, sort=False).first()
    notes = "".join(f"\n- Substituted in {s}: {_markdown(t)}" for s, t in swapped.items() if t)
    return f"# The ledger\n\n{table}{notes}\n"


def _without_text(chapter: Chapter) -> Chapter:
    """The account of a user's tables goes too, as it may quote a cell."""
    items = [item for item in chapter.items if not item.quotes_text and item.layout != "code"]
    opening = chapter.opening.model_copy(update={"findings": []})
    return chapter.model_copy(update={"items": items, "opening": opening, "own_tables": []})


def _publish_ledger(run: Path, folder: Path, studies: Collection[str]) -> pd.DataFrame:
    ledger = read_table(run / LEDGER_FILE)
    made = for_publishing(read_metadata(run / LEDGER_FILE).provenance)
    if (earlier := folder / LEDGER_FILE).exists():
        order, kept = ledger.study.unique().tolist(), read_table(earlier)
        if lost := (_tested(kept) - _tested(ledger)).intersection(studies):
            raise InputError(
                f"{folder} has verdicts on the real corpora for {listed(sorted(lost))}, and this "
                "run has none. Run with another results_dir, or move that folder away first."
            )
        parts = [ledger[ledger.study.isin(list(studies))], kept[~kept.study.isin(list(studies))]]
        ledger = pd.concat(parts).sort_values(
            "study", key=lambda s: s.map(order.index), kind="stable"
        )
        made = read_metadata(earlier).provenance | made
    folder.mkdir(parents=True, exist_ok=True)
    write_table(earlier, ledger, CLAIMS, made)
    (folder / "claims.md").write_text(as_markdown(ledger), encoding="utf-8")
    table = longtable(_shown(ledger).drop(columns="claim"), CLAIMS.description)
    (folder / "claims.tex").write_text(table, encoding="utf-8")
    return ledger


def _copy_files(run: Path, folder: Path, chapter: Chapter) -> None:
    paths = [Path(chapter.study, "findings.parquet")]
    paths += [Path(chapter.study, "answers.parquet")] * chapter.has_answers
    for item in chapter.items:
        suffixes = (".png", ".pdf", ".parquet") if item.is_figure else (".parquet",)
        paths += map(item.path.with_suffix, suffixes)
    for path in paths:
        (folder / path).parent.mkdir(exist_ok=True)
        if path.suffix == ".parquet":
            made = for_publishing(read_metadata(run / path).provenance)
            concatenate_tables(folder / path, [run / path], made)
        else:
            shutil.copy(run / path, folder / path)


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
