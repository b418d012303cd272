"""A dry run of the study's language-model calls, from which its cost is estimated."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from undertone.annotation.sici.light_rater import load_light_rater
from undertone.annotation.sici.rating import rate_items
from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.papers.stance.analysis.regimes import assign_regimes, items_for_methods
from undertone.papers.stance.items import first_items
from undertone.papers.stance.methods.catalogue import load_methods
from undertone.papers.stance.methods.exemplars import choose_exemplars
from undertone.papers.stance.methods.run import MethodInputs, run_methods
from undertone.papers.stance.own_items import read_passages
from undertone.papers.stance.prediction import zero_shot
from undertone.papers.stance.settings import StanceSettings


def dry_run(
    models: DryRunModels,
    run: GeneralSettings,
    settings: StanceSettings,
    sample: pd.DataFrame,
    training: pd.DataFrame,
) -> None:
    """Make every call of the study to models that only count them.

    Retrieval takes texts at random, which are about as long as the nearest ones, and the hard items
    are random too. Calibrating labels makes no further call.
    """
    ratings = []
    for name in settings.raters:
        light = load_light_rater(models[name].spec) if settings.has_light_rater(name) else None
        ratings.append(
            rate_items(models[name], first_items(sample, settings.rated_by(name)), light)
        )
    if sample.label.isna().all():
        return
    for name in [*settings.predictors, *settings.other_voters]:
        zero_shot(models[name], first_items(sample, settings.predicted_by(name)))
    plan, rng = settings.interventions, np.random.default_rng(0)
    regimes = assign_regimes(sample, sample.assign(sici=rng.random(len(sample))))
    items = items_for_methods(sample, regimes, plan.items_per_corpus, plan.hard_items_per_corpus)

    def embed(texts: Sequence[str]) -> np.ndarray:
        models[plan.retrieval.encoder].read(texts)
        return rng.normal(size=(len(texts), 2))

    file = run.own.file("passages")
    passages = read_passages(file, sample) if file else None
    exemplars = choose_exemplars(items, training, passages, embed, plan.retrieval, rng)
    inputs = MethodInputs(items, exemplars, ratings[0], other_votes=None)
    methods = load_methods(plan.methods, run.own.methods)
    run_methods(models[settings.predictors[0]], methods, inputs, plan.notes, run.seed)
