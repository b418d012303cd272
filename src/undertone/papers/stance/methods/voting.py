"""The methods that take a vote."""

from collections import Counter
from collections.abc import Sequence

from undertone.papers.stance.methods.desk import Desk, PerItem
from undertone.papers.stance.methods.prompt_file import PromptMethod
from undertone.resources import load_prompts


def self_consistency(desk: Desk) -> PerItem:
    """Return each item's plurality label over several sampled chains of thought on `desk`."""
    reason = PromptMethod(**load_prompts("papers/stance/prompts/methods/chain_of_thought.yaml"))
    return _plurality_vote([reason(desk, draw) for draw in range(desk.settings.samples)])


def model_vote(desk: Desk) -> PerItem:
    """Return each item's plurality label over the predictor on `desk` and the other voters."""
    return _plurality_vote([desk.decide("{baseline}"), *desk.other_votes])


def _plurality_vote(votes: Sequence[PerItem]) -> PerItem:
    """Pick each item's most frequent readable label. A tie goes to the earliest voter."""
    tallies = (Counter(filter(None, answers)) for answers in zip(*votes, strict=True))
    return [tally.most_common(1)[0][0] if tally else None for tally in tallies]
