"""The two facets of empathy, and the names that the study's tables use."""

# Each facet's column in EPITOME. Resonance is affective, and Recognition cognitive.
FACETS = {"resonance": "emotional_reactions", "recognition": "interpretations"}
OTHER_FACET = {"resonance": "recognition", "recognition": "resonance"}
LEVELS = [0, 1, 2]  # of a facet in EPITOME: none, weak, strong

# What a steered reply was steered along, and how far.
CONCEPT, RANDOM, RANDOM_EQUAL_NORM = "concept", "random", "random_equal_norm"
KINDS = (CONCEPT, RANDOM, RANDOM_EQUAL_NORM)

# How a text is put to the model: as a counselling dialogue, or for a user's own concept as it is.
COUNSELLING, PLAIN = "counselling", "plain"
