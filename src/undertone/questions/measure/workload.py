"""The question's model calls, for the estimate."""

import pandas as pd

from undertone.annotation.student import for_the_estimate
from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.questions.measure.own import labelled
from undertone.questions.measure.settings import MeasureSettings


def dry_run(
    models: DryRunModels, run: GeneralSettings, settings: MeasureSettings, texts: pd.DataFrame
) -> None:
    """Label and embed the texts, on models that only count the work."""
    if run.own.definitions():
        teacher, student = models[settings.labeller], run.own.student
        asked = for_the_estimate(models, student, teacher.spec, texts, run.own.definitions())
        labelled(asked, run.own, teacher)
    if settings.encoder and run.own.human_labels:
        models[settings.encoder].read(texts.text)
