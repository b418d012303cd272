"""The two facets of empathy."""

# Each facet's column in EPITOME. Resonance is affective, and Recognition cognitive.
FACETS = {"resonance": "emotional_reactions", "recognition": "interpretations"}
