"""The study's two facets, its arms, and the other names that its tables use.

An arm is one direction at one layer, with the random directions that it is compared with.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

# Each facet's column in EPITOME. Resonance is affective, and Recognition cognitive.
FACETS = {"resonance": "emotional_reactions", "recognition": "interpretations"}
OTHER_FACET = {"resonance": "recognition", "recognition": "resonance"}
LEVELS = [0, 1, 2]  # of a facet in EPITOME: none, weak, strong

# The kinds of direction: an arm's own, and the uniform random ones that are ablated to zero.
CONCEPT, RANDOM = "concept", "random"
# Random ones with the activations' covariance, which each answer a share of the prompts. For
# steering they are matched on KL divergence. An ablation has no strength to match.
RANDOM_MATCHED, RANDOM_COVARIANCE = "random_matched", "random_covariance"
SHARING_KINDS = (RANDOM_MATCHED, RANDOM_COVARIANCE)
OVER_MATCHED = f"over_{RANDOM_MATCHED}"  # the contrast of an arm's lead over them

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


@dataclass(frozen=True)
class Arm:
    """Where an arm's direction comes from.

    Attributes:
        peak: Whether its layer is the probe's best after residualising, or before.
        side: Whether its activations are from reading the items, or from generating after them.
    """

    facet: str
    peak: Literal["residual", "raw"] = "residual"
    side: Literal["reading", "generation"] = "reading"

    @property
    def name(self) -> str:
        """What tables call it, such as `resonance`, `resonance_raw` or `recognition_generation`."""
        side = "_generation" if self.side == "generation" else ""
        return self.facet + side + ("_raw" if self.peak == "raw" else "")

    @property
    def is_main(self) -> bool:
        """Whether it is its facet's probe at the residualised peak. The others are exploratory."""
        return self == Arm(self.facet)

    @property
    def counterpart(self) -> "Arm":
        """The other facet's arm at the same kind of peak. Only reading has both facets."""
        return Arm(OTHER_FACET[self.facet], self.peak)


GENERATION_SIDE = Arm("recognition", side="generation")


def arms_of(facets: Iterable[str]) -> list[Arm]:
    """List the arms of some facets, in the order of the tables."""
    arms = [arm for facet in facets for arm in (Arm(facet), Arm(facet, "raw"))]
    return [*arms, GENERATION_SIDE] if Arm(GENERATION_SIDE.facet) in arms else arms


def arms_named(names: Iterable[object]) -> dict[str, Arm]:
    """Look up the record of each distinct name in a table's `arm` column, without its nulls.

    The stored table of an earlier run may have a user's concept as its facet.
    """
    distinct = [name for name in dict.fromkeys(names) if isinstance(name, str)]
    # Any name may be a concept's, unless it is that of another concept's further arm.
    further = {arm.name: arm for arm in arms_of([*FACETS, *distinct]) if not arm.is_main}
    return {name: further.get(name, Arm(name)) for name in distinct}


def facets_by_arm(names: Iterable[object]) -> dict[str, str]:
    """Map each name in a table's `arm` column to its facet."""
    return {name: arm.facet for name, arm in arms_named(names).items()}


def main_arms(names: Iterable[object]) -> list[str]:
    """List the distinct main arms in a table's `arm` column."""
    return [name for name, arm in arms_named(names).items() if arm.is_main]
