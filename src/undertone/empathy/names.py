"""What the figures call things, and how they draw them."""

from undertone.empathy.facets import RANDOM, RANDOM_EQUAL_NORM, facet_of, is_main
from undertone.empathy.instruments import scale_of
from undertone.report.style import BLUE, GREEN, GREY, INK, ORANGE, Look

SCORES = {"resonance": "affective", "recognition": "cognitive"}
ARMS = {
    "resonance": Look("Resonance", BLUE),
    "resonance_raw": Look("Resonance, raw peak", BLUE, "s"),
    "recognition": Look("Recognition", ORANGE),
    "recognition_raw": Look("Recognition, raw peak", ORANGE, "s"),
    "recognition_generation": Look("Recognition, generation side", GREEN, "D"),
}
RANDOMS = {
    RANDOM: Look("random, own σ", GREY, "x"),
    RANDOM_EQUAL_NORM: Look("random, equal norm", INK, "x"),
}


def score_name(facet: str) -> str:
    return SCORES.get(facet, facet)


def look_of(arm: str) -> Look:
    """Also for the two arms of a user's own concept."""
    name = facet_of(arm).capitalize()
    return ARMS.get(arm) or (
        Look(name, BLUE) if is_main(arm) else Look(f"{name}, raw peak", BLUE, "s")
    )


def points(instrument: str) -> str:
    return "points on {} to {}".format(*scale_of(instrument))


def arm_at(arm: str, alpha: float) -> str:
    """An arm with the strength that it is read at."""
    strength = f"α = {alpha:+g}" if alpha > 0 else "degenerate"
    return f"{look_of(arm).label}\n{strength}"
