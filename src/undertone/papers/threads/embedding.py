"""What is stored of each text for the models to train on: an embedding, or its token ids."""

import numpy as np
import pandas as pd

from undertone.models.local.embedding_cache import CachedEncoder
from undertone.models.local.encoders import SentenceEncoder, TokenEncoder
from undertone.models.local.vocabulary import report_unreadable
from undertone.papers.threads.networks.text_encoder import PADDING
from undertone.papers.threads.text import normalise


def split_texts(posts: pd.DataFrame, splits: pd.DataFrame) -> pd.Series:
    """Return the texts, by post id, of the `posts` whose thread is in `splits`."""
    return posts[posts.thread_id.isin(splits.thread_id)].set_index("post_id").text


def labeller_texts(posts: pd.DataFrame, examples: pd.DataFrame) -> pd.Series:
    """Return the texts, by id, of the `posts` and of the labeller's `examples`."""
    others = examples.drop_duplicates("text_id").set_index("text_id").text
    return posts.set_index("post_id").text.combine_first(others)


def embed_texts(encoder: CachedEncoder, texts: pd.Series) -> pd.DataFrame:
    """Return `text_id` and `encoder`'s `vector` for each of `texts`, which are indexed by id."""
    vectors = encoder.embed(normalise(texts).to_list())
    return pd.DataFrame({"text_id": texts.index, "vector": list(vectors)})


def is_readable(encoder: SentenceEncoder, texts: pd.Series) -> np.ndarray:
    """Return whether `encoder` can read each of `texts`, and warn of those that it cannot."""
    shown = normalise(texts)
    unknown = report_unreadable(encoder.spec.name, encoder.network.tokenizer, set(shown))
    return np.asarray(~shown.isin(unknown))


def tokenize_texts(encoder: TokenEncoder, texts: pd.Series, max_tokens: int) -> pd.DataFrame:
    """Tokenize texts for an encoder that is to be fine-tuned.

    Args:
        encoder: Brings the tokenizer.
        texts: The texts, indexed by id.
        max_tokens: Where a text is cut.

    Returns:
        `text_id` and `vector`: the token ids as floats, filled up with `PADDING`.
    """
    batch = encoder.tokenize(normalise(texts).to_list(), max_tokens)
    ids = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, PADDING)
    return pd.DataFrame({"text_id": texts.index, "vector": list(ids.float().cpu().numpy())})
