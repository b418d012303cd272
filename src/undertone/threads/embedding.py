"""Stored embeddings, so that an encoder reads each text once."""

import pandas as pd

from undertone.models.embeddings import SentenceEncoder
from undertone.threads.text import normalise


def embed_texts(encoder: SentenceEncoder, texts: pd.Series) -> pd.DataFrame:
    """`texts` is indexed by id."""
    rows, distinct = pd.factorize(normalise(texts))
    vectors = encoder.embed(distinct.to_list())[rows]
    return pd.DataFrame({"text_id": texts.index, "vector": list(vectors)})
