"""What the trainer asks of a model."""

from dataclasses import dataclass

from torch import Tensor, nn

from undertone.threads.forest import Forest
from undertone.threads.settings import LossSettings, NetworkSettings


@dataclass(frozen=True)
class Logits:
    sentiment: Tensor
    shift: Tensor
    attribution: Tensor | None  # over `Forest.ancestors`, for a model that attributes


class TreeModel(nn.Module):
    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.text_width, self.window, self.settings = text_width, window, settings

    def forward(self, forest: Forest) -> Logits:
        raise NotImplementedError

    def losses(self, forest: Forest, settings: LossSettings) -> dict[str, Tensor]:
        """Unweighted terms. Each but "sentiment" bears the name of its λ in `settings`."""
        raise NotImplementedError


def mlp(inputs: int, settings: NetworkSettings) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, settings.width), nn.GELU(), nn.Linear(settings.width, settings.width)
    )
