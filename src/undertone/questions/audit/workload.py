"""A dry run of an audit's model calls, from which its cost is estimated."""

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.questions.audit.audit import rate, read_tables
from undertone.questions.audit.question import AuditSettings


def dry_run(models: DryRunModels, run: GeneralSettings, settings: AuditSettings) -> None:
    """Have a model that only counts its calls rate the user's items, unless they have a SICI."""
    items, predictions = run.own.file("stance"), run.own.file("predictions")
    if items and predictions:
        scored = read_tables(items, predictions, None, run.own.stance_target).scored
        if "sici" not in scored:
            rate(scored, models[settings.rater], settings.light)
