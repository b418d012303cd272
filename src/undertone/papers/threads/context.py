"""A post's text as the models read it, with what came before it, and the choice of its source."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np
import pandas as pd

from undertone.inputs.posts.trees import NO_POST, ancestor_rows, parent_rows
from undertone.models.free_text import read_number
from undertone.models.interface import Decoding, LanguageModel, Prompt
from undertone.resources import load_prompts
from undertone.status import Status

ANSWER = Decoding(max_new_tokens=6, keep_cut=True)


def normalise(texts: pd.Series) -> pd.Series:
    """Shorten links and drop mentions, which make posts to the same person look alike."""
    without_mentions = texts.str.replace(r"@\w+", " ", regex=True)
    return (
        without_mentions.str.replace(r"https?://\S+", "http", regex=True).str.split().str.join(" ")
    )


def labeller_texts(posts: pd.DataFrame, examples: pd.DataFrame) -> pd.Series:
    """List by id the texts of the posts and of the labeller's examples."""
    others = examples.drop_duplicates("text_id").set_index("text_id").text
    return posts.set_index("post_id").text.combine_first(others)


def with_context(posts: pd.DataFrame, window: int, max_words: int | None = None) -> pd.DataFrame:
    """Normalise the posts' texts, and add to each the texts of up to `window` posts above it.

    They are in `ancestors` (a list, the parent's first), `parent` (empty at a root) and `root`, cut
    after `max_words`. A post's own text is never cut. The posts must be whole threads.
    """
    texts = normalise(posts.text)
    short = np.array([" ".join(text.split()[:max_words]) for text in texts], dtype=object)
    lines = [
        list(short[rows[rows != NO_POST]]) for rows in ancestor_rows(parent_rows(posts), window)
    ]
    return posts.assign(
        text=texts,
        ancestors=lines,
        parent=[line[0] if line else "" for line in lines],
        root=posts.thread_id.map(pd.Series(short, posts.post_id)),
    )


def choose_sources(
    model: LanguageModel,
    template: str,
    replies: pd.DataFrame,
    *,
    examples: pd.DataFrame | None = None,
    rng: np.random.Generator | None = None,
) -> pd.DataFrame:
    """Have a model choose each reply's source among the letters of a list of its ancestors.

    A local model takes the likeliest letter. The list is lettered because a tokenizer may not tell
    the option 1 from the start of 10, so it holds the nearest 26 ancestors at most. A lone ancestor
    is taken without a call.

    Args:
        model: The model.
        template: The prompt, with the fields `candidates` and `text`.
        replies: The replies, from `with_context`.
        examples: Few-shot examples of the same form, with `source_hops`.
        rng: Shuffles each list. Without it, a list runs from the oldest ancestor to the parent.

    Returns:
        `hops` and `status`, with the index of `replies`. The hops are null if no letter was chosen.
    """
    worked = [] if examples is None else examples.itertuples()
    shots = "".join(_lettered_example(template, example) for example in worked)
    counts = replies.ancestors.map(len).clip(upper=len(ascii_uppercase))
    hops = pd.Series(1, replies.index, dtype="Int64")
    status = pd.Series(Status.OK, replies.index, dtype="str")
    for count, rows in replies[counts > 1].groupby(counts[counts > 1]):
        letters = list(ascii_uppercase[:count])
        orders = [list(rng.permutation(count) if rng else range(count)[::-1]) for _ in rows.index]
        shown = zip(rows.text, rows.ancestors, orders, strict=True)
        prompts = [
            Prompt(shots + _lettered(template, text, above, order), about=(text,))
            for text, above, order in shown
        ]
        choices = model.choose(prompts, letters)
        hops[rows.index] = [
            None if choice.option is None else order[letters.index(choice.option)] + 1
            for choice, order in zip(choices, orders, strict=True)
        ]
        status[rows.index] = [choice.status for choice in choices]
    return pd.DataFrame({"hops": hops, "status": status})


def _lettered(template: str, text: str, ancestors: Sequence[str], order: Sequence[int]) -> str:
    listed = "\n".join(f"{ascii_uppercase[n]}. {ancestors[hop]}" for n, hop in enumerate(order))
    return template.format(candidates=listed, text=text).strip()


def _lettered_example(template: str, example: pd.Series) -> str:
    count = len(example.ancestors)
    question = _lettered(template, example.text, example.ancestors, range(count)[::-1])
    return f"{question}\n{ascii_uppercase[count - int(example.source_hops)]}\n\n"


def ask_sources(
    model: LanguageModel, replies: pd.DataFrame, examples: pd.DataFrame | None = None
) -> list[tuple[int | None, Status]]:
    """Have a model write the number of each reply's source, from a list of its ancestors.

    It gives each reply's hops, which are None for an invalid answer, and a status. The list runs
    from the oldest to the parent, and a lone ancestor is taken without a call. The replies and any
    few-shot examples, which also have `source_hops`, are from `with_context`.
    """
    template = load_prompts("papers/threads/prompts/source.yaml")["template"]
    worked = [] if examples is None else examples.itertuples()
    shots = "".join(_worked_example(template, example) for example in worked)
    asked = replies[replies.ancestors.map(len) > 1]
    prompts = [
        Prompt(shots + _question(template, text, ancestors), about=(text,))
        for text, ancestors in zip(asked.text, asked.ancestors, strict=True)
    ]
    answers = iter(model.generate(prompts, ANSWER))

    def pick(count: int) -> tuple[int | None, Status]:
        if (answer := next(answers)).text is None:
            return None, answer.status
        number = read_number(answer.text, count, cut=answer.status == Status.TRUNCATED)
        return (None, Status.UNREADABLE) if number is None else (count + 1 - number, Status.OK)

    return [pick(count) if count > 1 else (1, Status.OK) for count in map(len, replies.ancestors)]


def _question(template: str, text: str, ancestors: Sequence[str]) -> str:
    listed = "\n".join(f"{n}. {post}" for n, post in enumerate(reversed(ancestors), start=1))
    return template.format(candidates=listed, text=text).strip()


def _worked_example(template: str, example: pd.Series) -> str:
    number = len(example.ancestors) + 1 - example.source_hops
    return f"{_question(template, example.text, example.ancestors)}\n{number}\n\n"
