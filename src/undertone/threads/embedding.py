"""What is stored of each text, so that it is read once: an embedding, or its token ids."""

import pandas as pd

from undertone.models.local.embeddings import SentenceEncoder
from undertone.models.local.encoder import TokenEncoder
from undertone.threads.networks.reader import PADDING
from undertone.threads.text import normalise


def embed_texts(encoder: SentenceEncoder, texts: pd.Series) -> pd.DataFrame:
    """`texts` is indexed by id."""
    rows, distinct = pd.factorize(normalise(texts))
    vectors = encoder.embed(distinct.to_list())[rows]
    return pd.DataFrame({"text_id": texts.index, "vector": list(vectors)})


def tokenize_texts(encoder: TokenEncoder, texts: pd.Series, max_tokens: int) -> pd.DataFrame:
    batch = encoder.tokenize(normalise(texts).to_list(), max_tokens)
    ids = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, PADDING)
    return pd.DataFrame({"text_id": texts.index, "vector": list(ids.float().cpu().numpy())})
