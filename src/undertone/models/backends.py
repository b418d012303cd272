"""From a catalogue entry to a language model."""

from undertone.models.interface import LanguageModel
from undertone.models.local import LocalModel
from undertone.models.settings import Model


def load_language_model(spec: Model, batch_size: int = 16) -> LanguageModel:
    """Every judge, rater, predictor and labeller gets its model here, and names no back end."""
    return LocalModel(spec, batch_size)
