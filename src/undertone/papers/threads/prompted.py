"""The prompted baselines: a language model with more or less of the thread in view.

With `calibrate`, each label's mean log-probability is taken off in each context separately, for the
sentiment and the shift but not for sources. flan-t5-base otherwise never says neutral.
On 300 validation replies, calibration raises its macro-F1 from 0.45 to 0.51.
"""

import logging
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from undertone.annotation.label_bias import calibrated, log_probabilities
from undertone.annotation.rating import field_values
from undertone.errors import InputError
from undertone.inputs.posts.trees import ancestor_ids
from undertone.models.interface import Decoding, LanguageModel, Prompt
from undertone.papers.threads.context import ask_sources, choose_sources, with_context
from undertone.papers.threads.scheme import EVENT_OUT, SENTIMENTS, SHIFTS
from undertone.papers.threads.settings import PromptedSettings
from undertone.papers.threads.splits import posts_of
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

    The labels are `TARGETS`, and the split is that by event. Each test reply that has a weight is
    as likely to be drawn as any other, so the weights stay in proportion.
    """
    shown = with_context(posts, min(window, settings.max_ancestors or window), settings.max_words)
    training, test = (
        posts_of(shown, splits, EVENT_OUT, p).merge(labels) for p in ("train", "test")
    )
    replies = test.dropna(subset="weight").sample(frac=1, random_state=rng)[: settings.replies]
    return replies.sort_index(), draw_examples(training, max(settings.shots), rng)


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
    replies, examples = (_summarised(model, rows, settings) for rows in (replies, examples))
    if failed := examples.summary.isna().sum():
        LOG.warning("%d examples have no summary, and are not shown with the ancestors.", failed)
    tables = []
    for shots, context in product(settings.shots, prompts["contexts"]):
        shown = examples.head(shots)
        rows = _with_unrelated_context(replies) if context == UNRELATED else replies
        answers = _classify(model, rows, shown, context, settings)
        table = pd.DataFrame(dict(answers), replies.index)
        if context == FULL_CONTEXT:
            table = _sources(model, replies, shown).join(table)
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
    model: LanguageModel,
    replies: pd.DataFrame,
    examples: pd.DataFrame,
    context: str,
    settings: PromptedSettings,
) -> Iterator[tuple[str, list[str | None]]]:
    """Yield the columns sentiment, shift and status, for one amount of context.

    A reply whose summary failed is not asked about in a context that needs it.
    """
    prompts = load_prompts("papers/threads/prompts/baselines.yaml")
    without_summary = context not in (FULL_CONTEXT, UNRELATED)
    asked = (replies.summary.notna() | without_summary).to_numpy()
    statuses = np.where(asked, Status.OK, replies.summary_status).astype(object)
    for task, options in OPTIONS.items():
        column: list[str | None] = [None] * len(replies)
        if task == "shift" and not settings.shift:
            yield task, column
            continue
        template = prompts["contexts"][context] + prompts["questions"][task]
        worked = examples[examples.summary.notna() | without_summary].to_dict("records")
        shots = "".join(f"{template.format_map(row)}\n{row[task]}\n\n" for row in worked)
        rows = field_values(template, replies[asked])
        questions = [Prompt(shots + template.format_map(row), about=(row["text"],)) for row in rows]
        choices = model.choose(questions, options)
        chosen = [choice.option for choice in choices]
        if settings.calibrate:  # an answer that came without probabilities stays as it is
            scores = log_probabilities(choices, options)
            chosen = [
                a or b for a, b in zip(calibrated(scores, scores.mean()), chosen, strict=True)
            ]
        for row, choice, option in zip(np.flatnonzero(asked), choices, chosen, strict=True):
            column[row] = option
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
