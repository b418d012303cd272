"""Reads the empathy paper's corpora.

EPITOME (Sharma et al. 2020) has Reddit replies with people's levels of empathy. ESConv (Liu et al.
2021) has the situations for which people sought emotional support.
"""

from pathlib import Path

import pandas as pd

from undertone.papers.corpus_files import Corpus, CorpusError, parse_json, read_sheet, read_text
from undertone.schema import INTEGER, TEXT, Table

EPITOME_TABLE = Table(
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
EPITOME_COLUMNS = {
    "sp_id": "seeker_id",
    "rp_id": "response_id",
    "seeker_post": "seeker_post",
    "response_post": "response",
}


def read_epitome(reactions_file: Path, interpretations_file: Path) -> pd.DataFrame:
    """Read EPITOME's two files, which are joined by position because their ids repeat."""
    reactions, interpretations = _epitome_file(reactions_file), _epitome_file(interpretations_file)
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


def _epitome_file(path: Path) -> pd.DataFrame:
    sheet = read_sheet(read_text(path), path, [*EPITOME_COLUMNS, "level"])
    rows = pd.DataFrame({ours: sheet.text(theirs) for theirs, ours in EPITOME_COLUMNS.items()})
    return rows.assign(level=sheet.coded("level", {"0": 0, "1": 1, "2": 2}))


EPITOME = Corpus(
    EPITOME_TABLE,
    read_epitome,
    published={"row >= 0": 3084, "emotional_reactions == 2": 152, "interpretations == 2": 1344},
)


ESCONV_TABLE = Table(
    "The situation of each ESConv conversation, as its seeker wrote it.",
    key=("conversation",),
    columns={"conversation": INTEGER, "situation": TEXT},
)


def read_esconv(path: Path) -> pd.DataFrame:
    """Read each conversation's number and situation from ESConv's JSON file."""
    conversations = parse_json(read_text(path), path)
    if not isinstance(conversations, list) or not conversations:
        raise CorpusError(path, "it is not a list of conversations")
    situations = []
    for number, conversation in enumerate(conversations, start=1):
        match conversation:
            case {"situation": str(situation)}:
                situations.append(" ".join(situation.split()))
            case _:
                raise CorpusError(f"{path}, conversation {number}", "it has no 'situation' text")
    return pd.DataFrame({"conversation": range(len(situations)), "situation": situations})


# No size to check: either of ESConv's two files will do, and JSON that is cut short does not parse.
ESCONV = Corpus(ESCONV_TABLE, read_esconv, published={})
