"""PHEME's scheme annotations (Zubiaga et al. 2016): human labels of response type and evidence."""

from pathlib import Path

import pandas as pd

from undertone.inputs.tables.text_files import CorpusError, decode, members, parse_json
from undertone.papers.corpora.corpus import Corpus
from undertone.schema import TEXT, Nullable, Table

TABLE = Table(
    "Human annotations of English PHEME posts. A source has no response type, and the annotators "
    "were not asked for the evidence of a plain comment.",
    key=("post_id",),
    columns={"post_id": TEXT, "response_type": Nullable(TEXT), "evidentiality": Nullable(TEXT)},
)
ANNOTATIONS = "en-scheme-annotations.json"


def read_scheme(archive: Path) -> pd.DataFrame:
    """Return the response type and the evidence of each annotated English post in `archive`."""
    files = list(members(archive, lambda path: path.name == ANNOTATIONS))
    if not files:
        raise CorpusError(archive, f"it holds no {ANNOTATIONS}")
    path, content = files[0]
    rows = []
    for number, line in enumerate(decode(content, archive).splitlines(), start=1):
        if not line.strip() or line.startswith("#"):
            continue
        where = f"{archive} ({path}), line {number}"
        match parse_json(line, where):
            case {"tweetid": str(post_id), **rest}:
                rows.append(
                    (post_id, rest.get("responsetype-vs-source"), rest.get("evidentiality"))
                )
            case _:
                raise CorpusError(where, "the annotation has no 'tweetid' text")
    return pd.DataFrame(rows, columns=list(TABLE.columns))


CORPUS = Corpus(TABLE, read_scheme, published={"post_id != ''": 4560})
