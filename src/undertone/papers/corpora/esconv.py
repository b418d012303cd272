"""ESConv (Liu et al. 2021): the situations for which people sought emotional support."""

from pathlib import Path

import pandas as pd

from undertone.inputs.tables.text_files import CorpusError, parse_json, read_text
from undertone.papers.corpora.corpus import Corpus
from undertone.schema import INTEGER, TEXT, Table

TABLE = Table(
    "The situation of each ESConv conversation, as its seeker wrote it.",
    key=("conversation",),
    columns={"conversation": INTEGER, "situation": TEXT},
)


def read_esconv(path: Path) -> pd.DataFrame:
    """Return the number and the situation of each conversation in the JSON file at `path`."""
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
CORPUS = Corpus(TABLE, read_esconv, published={})
