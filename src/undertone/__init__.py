"""Undertone: what lies under a text's words, and whether the measurement can be believed.

The names below are the library's public API, which docs/api.md describes. Each is imported when it
is first used, so that `import undertone` does not wait for torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from undertone.annotation.definitions import annotate as annotate
    from undertone.annotation.sici.rating import sici as sici
    from undertone.errors import InputError as InputError
    from undertone.models.load import load_model as load_model
    from undertone.questions.audit.audit import Audit as Audit
    from undertone.questions.audit.audit import audit as audit
    from undertone.questions.concept.result import SteeringResult as SteeringResult
    from undertone.questions.concept.tune import tune_steering as tune_steering
    from undertone.questions.measure.measure import labelling_sheet as labelling_sheet
    from undertone.questions.measure.measure import measure as measure
    from undertone.questions.measure.result import Measurement as Measurement
    from undertone.questions.moves.effects import effects as effects
    from undertone.report.runs import Run as Run
    from undertone.report.runs import load_run as load_run
    from undertone.steering.direction import Direction as Direction
    from undertone.steering.fitting import fit_direction as fit_direction
    from undertone.steering.interventions import steer as steer
    from undertone.steering.probing import probe as probe

_MODULES = {
    "load_model": "models.load",
    "tune_steering": "questions.concept.tune",
    "SteeringResult": "questions.concept.result",
    "probe": "steering.probing",
    "fit_direction": "steering.fitting",
    "steer": "steering.interventions",
    "Direction": "steering.direction",
    "sici": "annotation.sici.rating",
    "audit": "questions.audit.audit",
    "Audit": "questions.audit.audit",
    "annotate": "annotation.definitions",
    "labelling_sheet": "questions.measure.measure",
    "measure": "questions.measure.measure",
    "Measurement": "questions.measure.result",
    "effects": "questions.moves.effects",
    "load_run": "report.runs",
    "Run": "report.runs",
    "InputError": "errors",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'undertone' has no attribute '{name}'")
    return getattr(import_module(f"undertone.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
