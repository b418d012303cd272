"""Finds the texts of which a model sees little but its unknown token."""

import logging
import re
from collections.abc import Collection, Iterable
from functools import cache

from transformers import PreTrainedTokenizerBase

log = logging.getLogger(__name__)
LINK_OR_MENTION = re.compile(r"https?://\S+|\bhttp\b|@[A-Za-z0-9_]+")  # threads cut a link to http
WORD = re.compile(r"[^\W\d_]+")


def unreadable(tokenizer: PreTrainedTokenizerBase, texts: Iterable[str]) -> set[str]:
    """Find the texts of which a tokenizer keeps too little for a model to judge them.

    Those are the texts with an unknown token, unless most of their words are whole. So an emoji
    beside a sentence does no harm, and unknown emoji alone cannot be read. A word with one unknown
    letter is lost. Words are weighed by their bytes, as a Chinese character says more than a Latin
    one. Links and mentions, which any tokenizer can spell, do not count.
    """
    if (unknown := tokenizer.unk_token_id) is None:
        return set()

    def is_whole(text: str) -> bool:
        return unknown not in tokenizer.encode(text, add_special_tokens=False, verbose=False)

    @cache
    def weight(word: str) -> int:
        return len(word.encode()) * (1 if is_whole(word) else -1)

    def is_readable(text: str) -> bool:
        text = LINK_OR_MENTION.sub(" ", text).replace(str(tokenizer.unk_token), " ")
        return sum(map(weight, WORD.findall(text))) > 0 or is_whole(text)

    return {text for text in texts if not is_readable(text)}


def report_unreadable(
    name: str, tokenizer: PreTrainedTokenizerBase, texts: Collection[str]
) -> set[str]:
    """Find the texts that the model called `name` cannot read, and warn of them."""
    if unknown := unreadable(tokenizer, texts):
        log.warning(
            "'%s' cannot read %d of %d texts, which are mostly not in its vocabulary, so they "
            "get no answer. For another script or for emoji, name another model.",
            *(name, len(unknown), len(texts)),
        )
    return unknown
