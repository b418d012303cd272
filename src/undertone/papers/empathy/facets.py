"""The two facets of empathy, and the names that the study's tables use."""

# Each facet's column in EPITOME. Resonance is affective, and Recognition cognitive.
FACETS = {"resonance": "emotional_reactions", "recognition": "interpretations"}
OTHER_FACET = {"resonance": "recognition", "recognition": "resonance"}
LEVELS = [0, 1, 2]  # of a facet in EPITOME: none, weak, strong

# The kinds of direction: an arm's own, and uniform random ones at their own σ and at its norm.
CONCEPT, RANDOM, RANDOM_EQUAL_NORM = "concept", "random", "random_equal_norm"
# Random ones with the activations' covariance, which each answer a share of the prompts. For
# steering they are matched on KL divergence. An ablation has no strength to match.
RANDOM_MATCHED, RANDOM_COVARIANCE = "random_matched", "random_covariance"
SHARING_KINDS = (RANDOM_MATCHED, RANDOM_COVARIANCE)
KINDS = (CONCEPT, RANDOM_MATCHED, RANDOM, RANDOM_EQUAL_NORM)  # of steering

# The interventions that run to the ablation's token cap. The intact model is their baseline.
ZERO_ABLATION, MEAN_ABLATION, INTACT = "ablate", "mean_ablate", "intact"

# The prompting baseline: a system prompt that asks for a facet, alone and with its direction.
PROMPTED, PROMPTED_AND_STEERED = "prompt", "prompt_and_steer"

# The negative controls, each with what its decoys are.
DECOYS = {
    "word_salad": "word salad",
    "stock_apology": "a stock apology",
    "pronouns": "first-person pronouns",
}

# How a text is put to the model: as a counselling dialogue, or for a user's own concept as it is.
COUNSELLING, PLAIN = "counselling", "plain"
