"""The study's experimental arms.

An arm is one direction at one layer, with the random directions that it is compared with. Tables
store an arm's name, and `arms_named` finds its record again.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from undertone.papers.empathy.facets import FACETS, OTHER_FACET


@dataclass(frozen=True)
class Arm:
    """Where an arm's direction comes from.

    Attributes:
        facet: A facet of empathy, or the name of the user's concept.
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
    """Return the arms that a run with these `facets` has, in the order of its tables."""
    arms = [arm for facet in facets for arm in (Arm(facet), Arm(facet, "raw"))]
    return [*arms, GENERATION_SIDE] if Arm(GENERATION_SIDE.facet) in arms else arms


def arms_named(names: Iterable[object]) -> dict[str, Arm]:
    """Look up the records of a table's arms.

    Args:
        names: The table's `arm` column, whose nulls are skipped. For a user's concept it must have
            the main arm, which bears the concept's name.

    Returns:
        Each distinct name with its record, in order of appearance.
    """
    distinct = [name for name in dict.fromkeys(names) if isinstance(name, str)]
    # Any name may be a concept's, unless it is that of another concept's further arm.
    further = {arm.name: arm for arm in arms_of([*FACETS, *distinct]) if not arm.is_main}
    return {name: further.get(name, Arm(name)) for name in distinct}


def facets_by_arm(names: Iterable[object]) -> dict[str, str]:
    """Return the facet of each arm in `names`, which is a table's `arm` column."""
    return {name: arm.facet for name, arm in arms_named(names).items()}


def main_arms(names: Iterable[object]) -> list[str]:
    """Return the distinct main arms among `names`, which is a table's `arm` column."""
    return [name for name, arm in arms_named(names).items() if arm.is_main]
