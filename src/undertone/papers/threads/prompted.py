"""The prompted baselines: a language model with more or less of the thread in view."""

import logging
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from undertone.annotation.rating import field_values
from undertone.errors import InputError
from undertone.inputs.posts.trees import ancestor_ids
from undertone.models.interface import Decoding, LanguageModel, Prompt
from undertone.papers.threads.context import ask_sources, choose_sources, with_context
from undertone.papers.threads.labelling.examples import reference_replies
from undertone.papers.threads.scheme import EVENT_OUT, SENTIMENTS, SHIFTS
from undertone.papers.threads.settings import PromptedSettings
from undertone.papers.threads.splits import REFERENCE_ONLY, posts_of
from undertone.resources import load_prompts
from undertone.status import Status

LOG = logging.getLogger(__name__)
PROMPTED_STREAM = "threads_prompted"  # shared with the estimate's dry run, to make the same calls
OPTIONS = {"sentiment": SENTIMENTS, "shift": SHIFTS}
FULL_CONTEXT = "ancestors"  # the context whose rows also hold the attribution
UNRELATED = "unrelated"  # its control: the same prompt, with another thread's context


def draw_inputs(
    posts: pd.DataFrame,
    splits: pd.DataFrame,
    labels: pd.DataFrame,
    window: int,
    settings: PromptedSettings,
    rng: np.random.Generator,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Draw the test replies that the models are asked about, and the few-shot examples.

    The replies are those that were `drawn`, and the rest of the reference set's, which are asked
    only for their source. The split is that by event, and the examples show one labeller's labels.
    """
    shown = with_context(posts, min(window, settings.max_ancestors or window), settings.max_words)
    training = posts_of(shown, splits, EVENT_OUT, "train")
    replies = _draw_replies(shown, splits, settings.replies, rng)
    return replies, draw_examples(training.merge(labels), max(settings.shots), rng)


def _draw_replies(
    shown: pd.DataFrame, splits: pd.DataFrame, size: int | None, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw `size` test replies with a text, taking the reference set's first.

    Each of those is as likely to be drawn as any other, so their weights stay in proportion.
    """
    tested = posts_of(shown, splits, EVENT_OUT, "test").post_id
    held_out = posts_of(shown, splits, EVENT_OUT, "test", REFERENCE_ONLY)
    in_reference = held_out.post_id.isin(reference_replies().post_id)
    usable = (held_out.depth > 0) & (held_out.text != "")
    replies = held_out[usable & (in_reference | held_out.post_id.isin(tested))]
    order = in_reference[replies.sample(frac=1, random_state=rng).index]
    drawn = replies.index.isin((~order).sort_values(kind="stable").index[:size])
    return replies.assign(drawn=drawn)[drawn | in_reference[replies.index]]


def draw_examples(training: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Draw labelled replies with two or three ancestors, taking the sentiments in turn."""
    usable = training[training.depth.between(2, 3)].dropna(subset=[*OPTIONS, "source_hops"])
    if len(usable) < count:
        raise InputError(
            f"{len(usable)} training replies can be examples, and threads.prompted.shots asks for "
            f"{count}. Lower it, or train on more events."
        )
    shuffled = usable.sample(frac=1, random_state=rng)
    turn = shuffled.groupby("sentiment").cumcount()
    return shuffled.loc[turn.sort_values(kind="stable").index[:count]]


def prompted_predictions(
    model: LanguageModel, replies: pd.DataFrame, examples: pd.DataFrame, settings: PromptedSettings
) -> pd.DataFrame:
    """Ask a model about each reply, with each number of examples and each amount of context.

    The replies and examples are from `draw_inputs`. A prediction's `model` is
    `<model>/<n>-shot/<context>`, and only those with the ancestors as context have `source_hops`.
    """
    prompts = load_prompts("papers/threads/prompts/baselines.yaml")
    drawn = replies[replies.drawn]
    drawn, examples = (_summarised(model, rows, settings) for rows in (drawn, examples))
    if failed := examples.summary.isna().sum():
        LOG.warning("%d examples have no summary, and are not shown with the ancestors.", failed)
    tables = []
    for shots, context in product(settings.shots, prompts["contexts"]):
        shown = examples.head(shots)
        rows = _with_unrelated_context(drawn) if context == UNRELATED else drawn
        table = pd.DataFrame(dict(_classify(model, rows, shown, context)), drawn.index)
        if context == FULL_CONTEXT:
            table = _sources(model, replies, shown).join(table).fillna({"status": Status.NOT_ASKED})
        name = f"{model.spec.name}/{shots}-shot/{context}"
        tables.append(table.assign(post_id=replies.post_id, model=name))
    return pd.concat(tables, ignore_index=True).assign(setting=EVENT_OUT, seed=None)


def with_source_ids(predictions: pd.DataFrame, posts: pd.DataFrame) -> pd.DataFrame:
    """Add to a prompted model's predictions the id of each named source. They have no rank."""
    sources = ancestor_ids(posts, predictions.post_id, predictions.source_hops)
    return predictions.assign(source_id=sources, source_rank=None)


def _summarised(
    model: LanguageModel, rows: pd.DataFrame, settings: PromptedSettings
) -> pd.DataFrame:
    template = load_prompts("papers/threads/prompts/baselines.yaml")["summary"]
    conversations = ["\n".join(f"- {text}" for text in line[::-1]) for line in rows.ancestors]
    prompts = [Prompt(template.format(conversation=text).strip()) for text in conversations]
    summaries = model.generate(prompts, Decoding(settings.summary_tokens, keep_cut=True))
    return rows.assign(
        summary=[s.text for s in summaries], summary_status=[s.status for s in summaries]
    )


def _with_unrelated_context(replies: pd.DataFrame) -> pd.DataFrame:
    """Give each reply another one's parent and summary.

    Moving them on by the largest thread's size takes each to another thread, unless that thread
    holds most of the replies.
    """
    ordered = replies.sort_values("thread_id", kind="stable")
    others = np.roll(ordered.index, max(ordered.thread_id.value_counts(), default=0))
    return replies.assign(**ordered[["parent", "summary", "summary_status"]].set_axis(others))


def _classify(
    model: LanguageModel, replies: pd.DataFrame, examples: pd.DataFrame, context: str
) -> Iterator[tuple[str, list[str | None]]]:
    """Yield the columns sentiment, shift and status, for one amount of context.

    A reply whose summary failed is not asked about in a context that needs it.
    """
    prompts = load_prompts("papers/threads/prompts/baselines.yaml")
    without_summary = context not in (FULL_CONTEXT, UNRELATED)
    asked = (replies.summary.notna() | without_summary).to_numpy()
    statuses = np.where(asked, Status.OK, replies.summary_status).astype(object)
    for task, options in OPTIONS.items():
        template = prompts["contexts"][context] + prompts["questions"][task]
        worked = examples[examples.summary.notna() | without_summary].to_dict("records")
        shots = "".join(f"{template.format_map(row)}\n{row[task]}\n\n" for row in worked)
        rows = field_values(template, replies[asked])
        questions = [Prompt(shots + template.format_map(row), about=(row["text"],)) for row in rows]
        column: list[str | None] = [None] * len(replies)
        for row, choice in zip(
            np.flatnonzero(asked), model.choose(questions, options), strict=True
        ):
            column[row] = choice.option
            if choice.option is None:
                statuses[row] = choice.status
        yield task, column
    yield "status", list(statuses)


def _sources(model: LanguageModel, replies: pd.DataFrame, examples: pd.DataFrame) -> pd.DataFrame:
    """Return each reply's source: the likeliest option, or what a hosted model writes."""
    if model.spec.host:
        answers = ask_sources(model, replies, examples)
        return pd.DataFrame(answers, replies.index, ["source_hops", "source_status"])
    template = load_prompts("papers/threads/prompts/source.yaml")["lettered"]
    chosen = choose_sources(model, template, replies, examples=examples)
    return chosen.rename(columns={"hops": "source_hops", "status": "source_status"})
