"""The stance study's settings. presets/base.yaml explains each."""

from typing import Annotated

from pydantic import Field

from undertone.models.settings import Role
from undertone.section import Distinct, Name, Section, SizeOrAll


class StanceSettings(Section):
    rater: Name
    predictors: Distinct[Name]
    items_per_corpus: SizeOrAll
    min_segment_share: Annotated[float, Field(gt=0, lt=1 / 3)]

    def roles(self) -> list[Role]:
        return [
            Role("rater", "language", [self.rater]),
            Role("predictors", "language", self.predictors),
        ]
