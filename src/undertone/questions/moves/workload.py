"""The question's model calls, for the estimate."""

import pandas as pd

from undertone.annotation.student import for_the_estimate
from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.questions.moves.measurements import defined_labels
from undertone.questions.moves.question import MovesSettings


def dry_run(
    models: DryRunModels,
    run: GeneralSettings,
    settings: MovesSettings,
    posts: pd.DataFrame | None = None,
) -> None:
    """Label the posts by the definitions, if there are any, on a model that only counts calls."""
    if posts is not None:
        model, definitions = models[settings.labeller], settings.plan.definitions
        student = None if settings.show_parent else run.own.student
        asked = for_the_estimate(models, student, model.spec, posts, definitions)
        defined_labels(asked, definitions, model, settings.show_parent)
