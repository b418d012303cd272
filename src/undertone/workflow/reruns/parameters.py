"""A model as a rule's parameter."""

from pathlib import Path
from typing import Any

from undertone.models.catalogue import Model
from undertone.models.config import adapter_base, chosen_for_cpus
from undertone.workflow.reruns.fingerprint import fingerprint
from undertone.workflow.reruns.records import content_hash

LOCAL_BACK_END = "undertone.models.local.model:LocalModel"
ENTAILMENT_BACK_END = "undertone.models.local.entailment:EntailmentModel"
HOSTED_BACK_END = "undertone.models.hosted.model:HostedModel"
ENCODERS = {
    "embedding": "undertone.models.local.encoders:SentenceEncoder",
    "classification": "undertone.models.local.classifier:Classifier",
}


def model_parameter(model: Model) -> dict[str, Any]:
    """Describe all that a model's answers depend on, so that a change to it reruns its jobs.

    Args:
        model: The model's catalogue entry.

    Returns:
        Its name, the fields that affect an answer, and the hash of its back end's code. A model or
        an adapter's base in a folder also has the hash of its files.
    """
    parameter = model.behaviour()
    if model.task == "language":
        # Which kind a local model is may be known only once it has been downloaded.
        back_ends = [HOSTED_BACK_END] if model.host else [LOCAL_BACK_END, ENTAILMENT_BACK_END]
        parameter["code"] = fingerprint(None, back_ends)
        if model.host is None and model.dtype == "auto" and (chosen := chosen_for_cpus()):
            parameter["dtype_on_cpus"] = chosen
    else:
        parameter["code"] = fingerprint(None, [ENCODERS[model.task]])
    if model.host is None and Path(model.id).is_dir():
        parameter["files"] = content_hash(Path(model.id))
    # An adapter on the Hub decides its base by its revision, and is not at hand before a first run.
    base = adapter_base(model) if Path(model.id).is_dir() else None
    if (folder := base.id if base else model.base) and Path(folder).is_dir():
        parameter["base_files"] = content_hash(Path(folder))
    return parameter
