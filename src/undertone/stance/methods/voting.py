"""The methods that count votes."""

from collections import Counter
from collections.abc import Sequence

from undertone.resources import load_prompts
from undertone.stance.methods.desk import Column, Desk
from undertone.stance.methods.prompted import Prompted


def self_consistency(desk: Desk) -> Column:
    reason = Prompted(**load_prompts("stance/prompts/methods/chain_of_thought.yaml"))
    return plurality([reason(desk, draw) for draw in range(desk.settings.samples)])


def model_vote(desk: Desk) -> Column:
    return plurality([desk.decide("{baseline}"), *desk.ballots])


def plurality(voices: Sequence[Column]) -> Column:
    """Each item's most common readable answer. A tie goes to the earliest voice."""
    tallies = (Counter(filter(None, answers)) for answers in zip(*voices, strict=True))
    return [tally.most_common(1)[0][0] if tally else None for tally in tallies]
