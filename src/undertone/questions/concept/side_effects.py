"""Measures what else a vector changes: accuracy, perplexity, and the replies' length and tone."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from undertone.models.interface import Prompt
from undertone.questions.concept.metric_names import REFUSAL
from undertone.questions.concept.metrics import Metric
from undertone.resources import load_prompts
from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import Estimate
from undertone.status import Status
from undertone.steering.activations import OPENING
from undertone.steering.degeneration import is_degenerate
from undertone.steering.interventions import generate_replies

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder
    from undertone.models.local.edits import Addition

OWN_PROMPTS = " on your prompts"  # after the name of a measure
Row = tuple[object, ...]  # of `SIDE_EFFECTS`

SIDE_EFFECTS = Table(
    "What else the recommended vector changes, from the `unsteered` level, with 95% intervals over "
    "the `n` questions, passages or prompts. Length is in tokens, and all but it and perplexity "
    "run from 0 to 1. A reply is unfinished if it reached its cap, which then hides part of its "
    "length.",
    key=("measure",),
    columns={
        "measure": TEXT,
        "unsteered": Nullable(NUMBER),
        "change": ESTIMATE["value"],
        "ci_low": ESTIMATE["ci_low"],
        "ci_high": ESTIMATE["ci_high"],
        "n": INTEGER,
        "missing": INTEGER,
    },
)
SIDE_REPLIES = Table(
    "The longer replies on which side effects were measured, without the vector and with it.",
    key=("position", "steered"),
    columns={
        "position": INTEGER,
        "steered": FLAG,
        "is_users": FLAG,
        "prompt": TEXT,
        "text": Nullable(TEXT),
        "tokens": Nullable(INTEGER),
        "status": TEXT,
        "degenerate": FLAG,
    },
)


def side_replies(
    decoder: "Decoder", edit: "Addition", tested: Sequence[str], own: Sequence[str], tokens: int
) -> pd.DataFrame:
    """Answer some test prompts and the user's further ones, without the vector and with it."""
    texts = [*tested, *dict.fromkeys(own)]
    prompts = pd.DataFrame({"position": range(len(texts)), "prompt": texts})
    prompts["is_users"] = prompts.position >= len(tested)
    replies = generate_replies(decoder, list(map(Prompt, texts)), [None, edit], tokens)
    rows = prompts.merge(pd.DataFrame({"steered": [False, True]}), "cross").join(replies)
    return rows.assign(degenerate=is_degenerate)[list(SIDE_REPLIES.columns)]


def side_effects(
    decoder: "Decoder",
    edit: "Addition",
    replies: pd.DataFrame,
    metrics: Mapping[str, Metric],
    bootstrap: Bootstrap,
) -> pd.DataFrame:
    """Make the table `SIDE_EFFECTS`, from bundled texts and from `side_replies`."""
    bundled, edits = load_prompts("questions/concept/prompts/side_effects.yaml"), (None, edit)
    rows = []
    for kind in ("factual", "reasoning"):
        before, after = (_right(decoder, bundled[kind], each) for each in edits)
        rows.append(paired_change(f"{kind} accuracy", before, after, bootstrap))
    rows.append(_perplexity(decoder, bundled["neutral"], edit, bootstrap))
    for is_users, some in replies.groupby("is_users"):
        for name, values in _of_replies(some, metrics):
            before, after = (values[some.steered == each].to_numpy(float) for each in (False, True))
            rows.append(paired_change(name + OWN_PROMPTS * is_users, before, after, bootstrap))
    return pd.DataFrame(rows, columns=list(SIDE_EFFECTS.columns))


def paired_change(name: str, before: np.ndarray, after: np.ndarray, bootstrap: Bootstrap) -> Row:
    """Estimate a mean change, over the units that have both values.

    Resamples of a few changed answers vary too little, and of none not at all. So a change in a
    share is bounded by Wilson's intervals for the share that rose and for the share that fell.
    """
    known = ~np.isnan(after - before)
    gaps, n = (after - before)[known], int(known.sum())
    found = bootstrap.mean(gaps)
    if n and np.isin([before[known], after[known]], [0, 1]).all():
        rose, fell = (binomtest(int((gaps == sign).sum()), n) for sign in (1, -1))
        up, down = (
            np.subtract(t.proportion_ci(method="wilson"), t.statistic) for t in (rose, fell)
        )
        low, high = np.hypot(up, down[::-1])
        found = Estimate(found.value, found.value - low, found.value + high)
    return name, before[known].mean() if n else np.nan, *found, n, len(known) - n


def _of_replies(
    replies: pd.DataFrame, metrics: Mapping[str, Metric]
) -> Iterator[tuple[str, pd.Series]]:
    written, said = replies.text.notna(), replies[replies.text.fillna("") != ""]
    flags = {
        "unfinished replies": replies.status == Status.TRUNCATED,
        "degenerate replies": replies.degenerate,
        "refusals": replies.text.fillna("").map(REFUSAL.search).notna(),
    }
    yield "length", replies.tokens.astype(float)
    yield from ((name, flag.astype(float).where(written)) for name, flag in flags.items())
    for name, metric in metrics.items():
        scores = pd.Series(metric(said.prompt, said.text), said.index, float)
        yield name, scores.reindex(replies.index)


def _right(
    decoder: "Decoder", questions: Sequence[Sequence[str]], edit: "Addition | None"
) -> np.ndarray:
    """Mark the questions whose right answer is likelier than the wrong one."""
    prompts = [Prompt(question) for question, *answers in questions for _ in answers]
    answers = [answer for _, *answers in questions for answer in answers]
    right, wrong = _totals(decoder.log_probabilities(prompts, answers, edit)).reshape(-1, 2).T
    return np.asarray(np.heaviside(right - wrong, 0))


def _perplexity(
    decoder: "Decoder", passages: Sequence[str], edit: "Addition", bootstrap: Bootstrap
) -> Row:
    """Measure the change in perplexity, with each passage read as the model's own reply."""
    prompts = [Prompt(OPENING)] * len(passages)
    sums = [_totals(decoder.log_probabilities(prompts, passages, each)) for each in (None, edit)]
    lengths = np.array([len(decoder.tokens(passage)) for passage in passages])
    known = ~np.isnan(sums).any(axis=0)
    before, after, lengths = (each[known] for each in (*sums, lengths))

    def perplexity(totals: np.ndarray, tokens: np.ndarray) -> float:
        return float(np.exp(-totals.sum() / tokens.sum())) if len(tokens) else np.nan

    found = bootstrap.statistic(
        lambda a, b, n: perplexity(b, n) - perplexity(a, n), before, after, lengths
    )
    return "perplexity", perplexity(before, lengths), *found, known.sum(), (~known).sum()


def _totals(found: Sequence[np.ndarray | None]) -> np.ndarray:
    return np.array([np.nan if each is None else each.sum() for each in found])
