"""The two facets of empathy, and the directions that stand for them."""

# Each facet's column in EPITOME. Resonance is affective, and Recognition cognitive.
FACETS = {"resonance": "emotional_reactions", "recognition": "interpretations"}
OTHER_FACET = {"resonance": "recognition", "recognition": "resonance"}
LEVELS = [0, 1, 2]  # of a facet in EPITOME: none, weak, strong

# An arm is one direction at one layer, with the random directions that it is compared with. One
# that bears a facet's bare name is the probe at its residualised peak.
GENERATION_SIDE = "recognition_generation"

# What a steered reply was steered along, and how far.
CONCEPT, RANDOM, RANDOM_EQUAL_NORM = "concept", "random", "random_equal_norm"
KINDS = (CONCEPT, RANDOM, RANDOM_EQUAL_NORM)

# How a text is put to the model: as a counselling dialogue, or for a user's own concept as it is.
COUNSELLING, PLAIN = "counselling", "plain"


def is_main(arm: str) -> bool:
    """Is it a facet's probe at its residualised peak?"""
    return arm == facet_of(arm)


def facet_of(arm: str) -> str:
    return arm.partition("_")[0]


def counterpart(arm: str) -> str:
    """The other facet's arm at the same kind of peak. The generation side has only one facet."""
    return OTHER_FACET[facet_of(arm)] + ("_raw" if arm.endswith("_raw") else "")
