"""A dry run of an audit's model calls, from which its cost is estimated."""

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.questions.audit.audit import rate
from undertone.questions.audit.question import AuditSettings, plan
from undertone.questions.audit.tables import read_tables


def dry_run(models: DryRunModels, run: GeneralSettings, settings: AuditSettings) -> None:
    """Have models that only count their work rate, embed and classify the user's items."""
    if items := run.own.file("audit") or run.own.file("stance"):
        scored = read_tables(items, None, None, run.own.stance_target, has_model=True).scored
        planned = plan(settings)
        if planned.rater:
            rate(scored, models[planned.rater], settings.light)
        for name in filter(None, [planned.encoder, *settings.section.classifiers]):
            models[name].read(scored.text)
