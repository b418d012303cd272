"""The prompted baselines: a language model with more or less of the thread in view."""

import logging
from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.models.interface import Decoding, LanguageModel, Prompt
from undertone.resources import load_prompts
from undertone.status import Status
from undertone.threads.context import ask_sources
from undertone.threads.labelling.reference import reference_labels
from undertone.threads.scheme import EVENT_OUT, SENTIMENTS, SHIFTS
from undertone.threads.settings import PromptedSettings

LOG = logging.getLogger(__name__)
OPTIONS = {"sentiment": SENTIMENTS, "shift": SHIFTS}
WIDEST = "ancestors"  # the context whose rows also hold the attribution


def draw_replies(test: pd.DataFrame, size: int | None, rng: np.random.Generator) -> pd.DataFrame:
    """The test replies that the models are asked about: the reference set's, and then any."""
    replies = test[(test.depth > 0) & (test.text != "")].sample(frac=1, random_state=rng)
    later = ~replies.post_id.isin(reference_labels().post_id)
    return replies.loc[later.sort_values(kind="stable").index[:size]].sort_index()


def draw_examples(training: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Labelled training replies with two or three ancestors, which take the sentiments in turn."""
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
    """Both tables are `with_context`, and only `examples` has labels."""
    prompts = load_prompts("threads/prompts/baselines.yaml")
    replies, examples = (_summarised(model, rows, settings) for rows in (replies, examples))
    if failed := examples.summary.isna().sum():
        LOG.warning("%d examples have no summary, and are not shown with the ancestors.", failed)
    tables = []
    for shots, context in product(settings.shots, prompts["contexts"]):
        table = pd.DataFrame(dict(_classify(model, replies, examples.head(shots), context)))
        if context == WIDEST:
            table = table.join(_attribute(model, replies, examples.head(shots)))
        name = f"{model.spec.name}/{shots}-shot/{context}"
        tables.append(table.assign(post_id=replies.post_id.to_numpy(), model=name))
    return pd.concat(tables, ignore_index=True).assign(setting=EVENT_OUT, seed=None)


def _summarised(
    model: LanguageModel, rows: pd.DataFrame, settings: PromptedSettings
) -> pd.DataFrame:
    template = load_prompts("threads/prompts/baselines.yaml")["summary"]
    conversations = ["\n".join(f"- {text}" for text in line[::-1]) for line in rows.ancestors]
    prompts = [Prompt(template.format(conversation=text).strip()) for text in conversations]
    summaries = model.generate(prompts, Decoding(settings.summary_tokens, keep_cut=True))
    return rows.assign(
        summary=[s.text for s in summaries], summary_status=[s.status for s in summaries]
    )


def _classify(
    model: LanguageModel, replies: pd.DataFrame, examples: pd.DataFrame, context: str
) -> Iterator[tuple[str, list[str | None]]]:
    """A reply whose summary failed is not asked about in the context that needs it."""
    prompts = load_prompts("threads/prompts/baselines.yaml")
    asked = (replies.summary.notna() | (context != WIDEST)).to_numpy()
    statuses = np.where(asked, Status.OK, replies.summary_status).astype(object)
    for task, options in OPTIONS.items():
        template = prompts["contexts"][context] + prompts["questions"][task]
        solved = examples[examples.summary.notna() | (context != WIDEST)].to_dict("records")
        shots = "".join(f"{template.format_map(row)}\n{row[task]}\n\n" for row in solved)
        questions = [
            Prompt(shots + template.format_map(r)) for r in replies[asked].to_dict("records")
        ]
        column: list[str | None] = [None] * len(replies)
        for row, choice in zip(
            np.flatnonzero(asked), model.choose(questions, options), strict=True
        ):
            column[row] = choice.option
            if choice.option is None:
                statuses[row] = choice.status
        yield task, column
    yield "status", list(statuses)


def _attribute(model: LanguageModel, replies: pd.DataFrame, examples: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        ask_sources(model, replies, examples), columns=["source_hops", "source_status"]
    )
