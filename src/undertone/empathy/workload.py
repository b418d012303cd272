"""Lists every language-model call of the study, for the cost estimate."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from undertone.empathy.arms import GENERATION_SIDE, arms_of
from undertone.empathy.dialogue import as_dialogues
from undertone.empathy.facets import FACETS
from undertone.empathy.instruments import replies_to_score, sample_replies, score
from undertone.empathy.judging import judge_of
from undertone.empathy.settings import EmpathySettings, SteeringSettings
from undertone.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.models.interface import Decoding


def dry_run(
    models: DryRunModels,
    run: GeneralSettings,
    settings: EmpathySettings,
    items: pd.DataFrame,
    prompts: pd.DataFrame,
    pairs: pd.DataFrame,
) -> None:
    """Make the study's calls on models that only count them.

    The replies do not exist yet. They are taken to reach their cap, and all to differ.

    Args:
        models: The counting models, by name.
        run: The general settings.
        settings: The study's settings.
        items: The rows of `ITEMS`.
        prompts: The rows of `PROMPTS`.
        pairs: The rows of `PAIRS`.
    """
    facets = list(items.facet.unique())
    caps = [settings.steering.max_new_tokens] * steering_conditions(settings.steering, facets)
    caps += [settings.ablation.max_new_tokens] * (len(facets) + settings.ablation.random_directions)
    completed = as_dialogues(items[items.facet == GENERATION_SIDE.facet], "probe")
    dialogues = as_dialogues(prompts, "reply")
    parts: list[pd.DataFrame] = []
    for name in settings.models:
        models[name].generate(completed, Decoding(settings.completions.max_new_tokens))
        for number, cap in enumerate(caps):
            replies = models[name].generate(dialogues, Decoding(cap, sample=number))
            # Two dry-run models would otherwise say the same.
            texts = [f"{len(parts)} {reply.text}" for reply in replies]
            kind = "steer" if number else "none"
            parts.append(prompts.assign(model=name, intervention=kind, text=texts))
    generations = pd.concat(parts, ignore_index=True).reset_index(names="generation_id")
    for position, name in enumerate(settings.judges):
        shown = sample_replies(
            generations, settings.replies_shown_to(name), np.random.default_rng(0)
        )
        for asked in (replies_to_score(shown, prompts, facets), pairs):
            score(
                judge_of(models[name], position, facets, run.own.concept_description), name, asked
            )


def steering_conditions(settings: SteeringSettings, facets: Collection[str] = FACETS) -> int:
    """Return how many conditions `sweep` runs for `settings` and `facets` if none degenerates."""
    arms = len(arms_of(facets))
    band = {max(settings.alphas), *settings.random_alphas} - {0}
    random_doses = len(facets) * len(band) + arms - len(facets)
    return 1 + arms * (len(settings.alphas) - 1) + 2 * settings.random_directions * random_doses
