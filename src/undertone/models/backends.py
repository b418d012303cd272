"""Pick the back end for a catalogue entry, in a workflow job."""

from undertone.models.calls import CallContext
from undertone.models.catalogue import Model
from undertone.models.interface import LanguageModel


def load_language_model(
    spec: Model, batch_size: int = 16, calls: CallContext | None = None
) -> LanguageModel:
    """Load a model for any judge, rater, predictor or labeller, which then names no back end.

    Args:
        spec: Its catalogue entry.
        batch_size: How many texts a local model takes at a time.
        calls: The run's call cache and budget. A hosted model needs them.

    Returns:
        A local model, or a hosted one if the entry has a provider.
    """
    # Imported here, so that a hosted job does not pay for torch.
    if spec.host is None:
        from undertone.models.local.model import LocalModel

        return LocalModel(spec, batch_size, calls)
    from undertone.models.hosted.model import HostedModel

    if calls is None:
        raise ValueError("a hosted model needs a CallContext, or its replies would be lost")
    return HostedModel(spec, calls)
