"""The text-only baseline: each post by itself."""

from torch import Tensor, nn

from undertone.threads.forest import Forest
from undertone.threads.networks import losses
from undertone.threads.networks.base import Logits, TreeModel, mlp
from undertone.threads.scheme import SENTIMENTS, SHIFTS
from undertone.threads.settings import LossSettings, NetworkSettings


class TextOnly(TreeModel):
    def __init__(self, text_width: int, window: int, settings: NetworkSettings) -> None:
        super().__init__(text_width, window, settings)
        self.encoder = nn.Sequential(
            nn.LayerNorm(text_width),
            nn.Dropout(settings.dropout),
            mlp(text_width, settings),
            nn.Dropout(settings.dropout),
        )
        self.sentiment = nn.Linear(settings.width, len(SENTIMENTS))
        self.shift = nn.Linear(settings.width, len(SHIFTS))

    def forward(self, forest: Forest) -> Logits:
        z = self.encoder(forest.text)
        return Logits(self.sentiment(z), self.shift(z), attribution=None)

    def losses(self, forest: Forest, settings: LossSettings) -> dict[str, Tensor]:
        logits = self(forest)
        return {
            "sentiment": losses.classification(logits.sentiment, forest.sentiment),
            "shift": losses.classification(logits.shift, forest.shift),
        }
