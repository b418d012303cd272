"""From a catalogue entry to a language model."""

from undertone.models.calls import CallContext
from undertone.models.catalogue import Model
from undertone.models.interface import LanguageModel


def load_language_model(
    spec: Model, batch_size: int = 16, run: CallContext | None = None
) -> LanguageModel:
    """Every judge, rater, predictor and labeller gets its model here, and names no back end."""
    # Imported here, so that a hosted job does not pay for torch.
    if spec.host is None:
        from undertone.models.local.model import LocalModel

        return LocalModel(spec, batch_size, run)
    from undertone.models.hosted.model import HostedModel

    if run is None:
        raise ValueError("a hosted model needs a CallContext, or its replies would be lost")
    return HostedModel(spec, run)
