"""What is stored of each text for the models to train on: an embedding, or its token ids."""

import numpy as np
import pandas as pd

from undertone.models.local.embedding_cache import CachedEncoder
from undertone.models.local.encoders import SentenceEncoder, TokenEncoder
from undertone.models.local.vocabulary import report_unreadable
from undertone.papers.threads.context import normalise
from undertone.papers.threads.networks.text_encoder import PADDING
from undertone.schema import FLAG, TEXT, VECTOR, Table

EMBEDDINGS = Table(
    "A sentence embedding of each text. For fine-tuning: its token ids, and then −1s.",
    key=("text_id",),
    columns={"text_id": TEXT, "vector": VECTOR},
)

LABELLER_EMBEDDINGS = Table(
    "The light labeller's embedding of each text, and whether its encoder can read the text.",
    key=("text_id",),
    columns={"text_id": TEXT, "vector": VECTOR, "readable": FLAG},
)


def split_texts(posts: pd.DataFrame, splits: pd.DataFrame) -> pd.Series:
    """List by id the texts of the posts whose thread is in a split."""
    return posts[posts.thread_id.isin(splits.thread_id)].set_index("post_id").text


def embed_texts(encoder: CachedEncoder, texts: pd.Series) -> pd.DataFrame:
    """Embed texts that are indexed by id, as the rows of `EMBEDDINGS`."""
    vectors = encoder.embed(normalise(texts).to_list())
    return pd.DataFrame({"text_id": texts.index, "vector": list(vectors)})


def is_readable(encoder: SentenceEncoder, texts: pd.Series) -> np.ndarray:
    """Flag the texts that an encoder can read, and warn of the others."""
    shown = normalise(texts)
    unknown = report_unreadable(encoder.spec.name, encoder.network.tokenizer, set(shown))
    return np.asarray(~shown.isin(unknown))


def tokenize_texts(encoder: TokenEncoder, texts: pd.Series, max_tokens: int) -> pd.DataFrame:
    """Tokenize texts for fine-tuning, as rows of `EMBEDDINGS` that are filled up with `PADDING`."""
    batch = encoder.tokenize(normalise(texts).to_list(), max_tokens)
    ids = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, PADDING)
    return pd.DataFrame({"text_id": texts.index, "vector": list(ids.float().cpu().numpy())})
