"""Lists every language-model call of the study, for the cost estimate."""

import numpy as np
import pandas as pd

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.models.interface import Decoding
from undertone.papers.empathy.design import FACETS, GENERATION_SIDE, arms_of
from undertone.papers.empathy.instruments import judge, replies_to_score, sample_replies, score
from undertone.papers.empathy.materials import as_dialogues
from undertone.papers.empathy.settings import AblationSettings, EmpathySettings, SteeringSettings


def dry_run(
    models: DryRunModels,
    run: GeneralSettings,
    settings: EmpathySettings,
    corpus: pd.DataFrame,
    items: pd.DataFrame,
    prompts: pd.DataFrame,
    pairs: pd.DataFrame,
) -> None:
    """Make the study's calls on models that only count them.

    The replies do not exist yet. They are taken to reach their cap, and all to differ. Passes
    that only read or train are not calls, and count towards the time alone.
    """
    each = settings.random_matched.per_prompt
    caps = [settings.steering.max_new_tokens] * steering_conditions(settings.steering, each)
    caps += [settings.ablation.max_new_tokens] * ablation_conditions(settings.ablation, each)
    completed = as_dialogues(items[items.facet == GENERATION_SIDE.facet], "probe")
    dialogues = as_dialogues(prompts, "reply", settings.instruction)
    parts: list[pd.DataFrame] = []
    for name in [*settings.surface_encoders, *settings.models]:
        models[name].read(prompt.user for prompt in as_dialogues(items, "probe"))
    for name in settings.models:
        models[name].generate(completed, Decoding(settings.completions.max_new_tokens))
        for number, cap in enumerate(caps):
            replies = models[name].generate(dialogues, Decoding(cap, sample=number))
            # Two dry-run models would otherwise say the same.
            texts = [f"{len(parts)} {reply.text}" for reply in replies]
            kind = "steer" if number else "none"
            parts.append(prompts.assign(model=name, intervention=kind, text=texts))
    generations = pd.concat(parts, ignore_index=True).reset_index(names="generation_id")
    models[settings.change_encoder].read(generations.text, passes=0.5)  # most replies end early
    for position, name in enumerate(settings.judges):
        shown = sample_replies(
            generations, settings.replies_shown_to(name), np.random.default_rng(0)
        )
        for asked in (replies_to_score(shown, prompts), pairs):
            score(judge(models[name], position), name, asked)
    # Seven tenths of the pairs train the classifier. The encoder of the seeker's post is frozen.
    epochs = 0.7 * settings.classifier.epochs * len(FACETS)
    models[settings.classifier.encoder].read(corpus.response, passes=3 * epochs)
    models[settings.classifier.encoder].read(corpus.seeker_post, passes=epochs)


def steering_conditions(settings: SteeringSettings, per_prompt: int) -> int:
    """Count the replies that `sweep` generates for each prompt, if no strength degenerates."""
    return 1 + len(arms_of(FACETS)) * (len(settings.alphas) - 1 + per_prompt) + 2 * len(FACETS)


def ablation_conditions(settings: AblationSettings, per_prompt: int) -> int:
    """Count the replies that `ablate` generates for each prompt."""
    return 1 + settings.random_directions + len(FACETS) * (2 + per_prompt)
