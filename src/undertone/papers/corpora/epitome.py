"""EPITOME (Sharma et al. 2020): Reddit replies with human levels of empathy."""

from pathlib import Path

import pandas as pd

from undertone.inputs.tables.delimited import read_sheet
from undertone.inputs.tables.text_files import CorpusError, read_text
from undertone.papers.corpora.corpus import Corpus
from undertone.schema import INTEGER, TEXT, Table

TABLE = Table(
    "EPITOME's pairs, with their levels of emotional reaction and of interpretation.",
    key=("row",),
    columns={
        "row": INTEGER,
        "seeker_id": TEXT,
        "response_id": TEXT,
        "seeker_post": TEXT,
        "response": TEXT,
        "emotional_reactions": INTEGER,
        "interpretations": INTEGER,
    },
)
COLUMNS = {
    "sp_id": "seeker_id",
    "rp_id": "response_id",
    "seeker_post": "seeker_post",
    "response_post": "response",
}


def read_epitome(reactions_file: Path, interpretations_file: Path) -> pd.DataFrame:
    """Read EPITOME's two files, which are joined by position because their ids repeat.

    Args:
        reactions_file: The levels of emotional reaction.
        interpretations_file: The levels of interpretation, for the same pairs in the same order.

    Returns:
        A row for each pair of a post and a reply, with both levels, from 0 to 2.
    """
    reactions, interpretations = _read_file(reactions_file), _read_file(interpretations_file)
    if len(reactions) != len(interpretations):
        shorter = reactions_file if len(reactions) < len(interpretations) else interpretations_file
        counts = sorted([len(reactions), len(interpretations)])
        raise CorpusError(shorter, f"it has {counts[0]:,} rows, and the other file {counts[1]:,}")
    ids = ["seeker_id", "response_id"]
    differs = (reactions[ids].to_numpy() != interpretations[ids].to_numpy()).any(axis=1)
    if differs.any():
        raise CorpusError(
            f"{interpretations_file}, line {interpretations.index[differs][0]}",
            f"the row is another pair than line {reactions.index[differs][0]} of {reactions_file}",
        )
    pairs = reactions.rename(columns={"level": "emotional_reactions"}).reset_index(drop=True)
    return pairs.assign(row=pairs.index, interpretations=interpretations["level"].to_numpy())


def _read_file(path: Path) -> pd.DataFrame:
    sheet = read_sheet(read_text(path), path, [*COLUMNS, "level"])
    rows = pd.DataFrame({ours: sheet.text(theirs) for theirs, ours in COLUMNS.items()})
    return rows.assign(level=sheet.coded("level", {"0": 0, "1": 1, "2": 2}))


CORPUS = Corpus(
    TABLE,
    read_epitome,
    published={"row >= 0": 3084, "emotional_reactions == 2": 152, "interpretations == 2": 1344},
)
