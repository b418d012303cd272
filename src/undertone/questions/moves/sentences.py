"""Says in words what was found of a move, and how."""

from collections.abc import Iterator

import numpy as np

from undertone.questions.moves.covariates import TOPIC
from undertone.questions.moves.found import Found
from undertone.report.findings import number
from undertone.stats.balance import MOST_SHARE, capped_weights
from undertone.wording import counted, listed

MOST_QUOTED = 5  # words
MANY_EMPTY = 0.05


def finding(scales: list[Found]) -> str:
    """Return sentences on a move's estimates, from its `scales`, of which the last decides."""
    return " ".join([*_effect(scales), *_controls(scales[-1]), *_method(scales[-1])])


def _effect(scales: list[Found]) -> Iterator[str]:
    found = scales[-1]
    measured, level = (
        found.comparison.measured,
        number(found.main.baseline, f"z,.{found.decimals}f"),
    )
    yield (
        f"With {found.move}, {measured.outcome_in_words} changes by {found.said(found.effect)}, "
        f"from {'a share' if measured.is_yes_or_no else 'an average'} of {level} without it."
    )
    if len(scales) > 1:
        other = scales[0].said(scales[0].effect)
        yield (
            "That is with extreme values damped, as the outcome has a heavy tail. Its plain mean "
            f"changes by {other}."
            if found.comparison.damping
            else f"The outcome has a heavy tail. With extreme values damped, it changes by {other}."
        )
    if found.is_corrected:
        naive = found.said(found.widened(found.naive))
        yield f"This is corrected with people's labels. Uncorrected, it is {naive}."
    if found.differs_by_event():
        (lowest, low), *_, (highest, high) = sorted(found.by_event.items(), key=lambda e: e[1])
        yield (
            f"The effect differs between events, from {found.said(low)} in {lowest} to "
            f"{found.said(high)} in {highest}."
        )


def _controls(found: Found) -> Iterator[str]:
    if not np.isnan(found.control.value):
        has_times = found.comparison.measured.posts.time.notna().any()
        earlier = "earlier posts" if has_times else "posts no deeper in the thread"
        control = found.said(found.control)
        yield f"For {earlier}, which the move cannot affect, the difference is {control}."
    if found.naive.robustness_of_interval > 0:
        yield (
            f"A hidden cause would have to explain {number(found.naive.robustness, '.0%')} of what "
            "is unexplained in both the move and the outcome, to account for the "
            f"{'uncorrected ' * found.is_corrected}effect."
        )


def _method(found: Found) -> Iterator[str]:
    comparison, topics = found.comparison, found.comparison.measured.topics
    yield f"The posts that are compared are alike in {found.adjusted_for}."
    words = topics.move_words[found.move] if topics else []
    if words and TOPIC in found.adjusted_for:
        quoted = listed(
            f"'{word}'" for word in sorted(words, key=str.isalpha, reverse=True)[:MOST_QUOTED]
        )
        yield f"Words that give the move away, such as {quoted}, are no part of the topic."
    if comparison.design.further[found.move].revealing:
        yield "Parts of the text that give the move away are not adjusted for."
    measured = comparison.measured
    for name in dict.fromkeys([found.move, *[measured.outcome] * (not measured.is_from_trees)]):
        if (empty := measured.values[name][measured.posts.depth > 0].isna().mean()) >= MANY_EMPTY:
            yield f"{empty:.0%} of the replies have no value of {name}, and are left out."
    if found.naive.clipped >= 0.01:
        yield f"{found.naive.clipped:.0%} of the posts have none to compare with, and are left out."
    threads = comparison.groupings(comparison.compared(found.move))[0]
    if (is_capped := capped_weights(threads) < 0.5).any():
        yield (
            f"{is_capped.mean():.0%} of the posts are in "
            f"{counted(len(set(threads[is_capped])), 'thread')}, and no thread counts for more "
            f"than {MOST_SHARE:.0%}."
        )
