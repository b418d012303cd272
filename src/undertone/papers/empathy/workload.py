"""Lists every language-model call of the study, for the cost estimate."""

import numpy as np
import pandas as pd

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModels
from undertone.models.interface import Decoding
from undertone.papers.empathy.design import FACETS, arms_of
from undertone.papers.empathy.generation_side import to_complete
from undertone.papers.empathy.instruments import judge, replies_to_score, sample_replies, score
from undertone.papers.empathy.materials import as_dialogues
from undertone.papers.empathy.settings import EmpathySettings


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
    completed = as_dialogues(to_complete(items, settings.completions), "probe")
    parts: list[pd.DataFrame] = []
    for name in [*settings.surface_encoders, *settings.models]:
        models[name].read(
            prompt.user for prompt in as_dialogues(items.drop_duplicates("item_id"), "probe")
        )
    for name in settings.models:
        models[name].generate(completed, Decoding(settings.completions.max_new_tokens))
        for number, (cap, size) in enumerate(conditions(settings)):
            answered = prompts[:size]
            dialogues = as_dialogues(answered, "reply", settings.instruction)
            replies = models[name].generate(dialogues, Decoding(cap, sample=number))
            # Two dry-run models would otherwise say the same.
            texts = [f"{len(parts)} {reply.text}" for reply in replies]
            kind = "steer" if number else "none"
            parts.append(answered.assign(model=name, intervention=kind, text=texts))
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


def conditions(settings: EmpathySettings) -> list[tuple[int, int | None]]:
    """List the token cap and the number of prompts, or None for all, of each reply to a prompt.

    It takes it that no strength degenerates, and that no raw peak repeats its main arm.
    """
    each, few = settings.random_matched.per_prompt, settings.exploratory_prompts
    steered, ablated = settings.steering.max_new_tokens, settings.ablation.max_new_tokens
    by_arm = len(settings.steering.alphas) - 1 + each
    further_arms, prompting = len(arms_of(FACETS)) - len(FACETS), 2 * len(FACETS)
    to_zero, to_the_mean = len(FACETS) + settings.ablation.random_directions, 1 + each
    counts = [
        (steered, None, 1 + len(FACETS) * by_arm),
        (steered, few, further_arms * by_arm + prompting),
        (ablated, None, 1 + to_the_mean),
        (ablated, few, to_zero + to_the_mean),
    ]
    return [(cap, size) for cap, size, count in counts for _ in range(count)]
