"""The settings of `measure`."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat

from undertone.models.catalogue import Role
from undertone.report.study import StudySettings
from undertone.section import Name, OrNone


class MeasureSettings(StudySettings):
    """The setting `measure`. presets/base.yaml explains each key."""

    labeller: Name
    encoder: OrNone[Name]
    family: Literal["linear", "logistic"]
    terms: list[str]
    sheet_items: Annotated[int, Field(ge=20, le=100_000)]
    width: OrNone[PositiveFloat]

    def roles(self) -> list[Role]:
        """List the settings that name models."""
        encoders = [self.encoder] if self.encoder else []
        return [
            Role("labeller", "language", [self.labeller]),
            Role("encoder", "embedding", encoders),
        ]
