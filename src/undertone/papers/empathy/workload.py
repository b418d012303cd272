"""Lists every language-model call of the study, for the cost estimate."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from undertone.inputs.general_settings import GeneralSettings
from undertone.models.dry_run import DryRunModel, DryRunModels
from undertone.models.interface import Decoding
from undertone.papers.empathy.arms import GENERATION_SIDE, arms_of
from undertone.papers.empathy.dialogue import as_dialogues
from undertone.papers.empathy.facets import FACETS
from undertone.papers.empathy.instruments import replies_to_score, sample_replies, score
from undertone.papers.empathy.judging import judge_of
from undertone.papers.empathy.settings import AblationSettings, EmpathySettings, SteeringSettings


def dry_run(
    models: DryRunModels,
    run: GeneralSettings,
    settings: EmpathySettings,
    **tables: pd.DataFrame,
) -> None:
    """Make the study's calls on models that only count them.

    The replies do not exist yet. They are taken to reach their cap, and all to differ. Passes
    that only read or train are not calls, and count towards the time alone.

    Args:
        models: The counting models, by name.
        run: The general settings.
        settings: The study's settings.
        **tables: `items`, `prompts` and `pairs` for the paper's protocol, the classifier's
            `corpus` unless the texts are the user's, and `concept_texts` and
            `concept_prompts` for the user's concept.
    """
    if "items" in tables:
        _paper_protocol(models, run, settings, tables["items"], tables["prompts"], tables["pairs"])
    if "corpus" in tables:
        _classifier(models[settings.classifier.encoder], settings, tables["corpus"])


def _paper_protocol(
    models: DryRunModels,
    run: GeneralSettings,
    settings: EmpathySettings,
    items: pd.DataFrame,
    prompts: pd.DataFrame,
    pairs: pd.DataFrame,
) -> None:
    facets = list(items.facet.unique())
    each = settings.random_matched.per_prompt
    steered = steering_conditions(settings.steering, each, facets)
    caps = [settings.steering.max_new_tokens] * steered
    caps += [settings.ablation.max_new_tokens] * ablation_conditions(
        settings.ablation, each, facets
    )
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
        for asked in (replies_to_score(shown, prompts, facets), pairs):
            score(
                judge_of(models[name], position, facets, run.own.concept_description), name, asked
            )


def _classifier(encoder: DryRunModel, settings: EmpathySettings, corpus: pd.DataFrame) -> None:
    """Seven tenths of the pairs train it. The encoder of the seeker's post is frozen."""
    epochs = 0.7 * settings.classifier.epochs * len(FACETS)
    encoder.read(corpus.response, passes=3 * epochs)
    encoder.read(corpus.seeker_post, passes=epochs)


def steering_conditions(
    settings: SteeringSettings, per_prompt: int, facets: Collection[str] = FACETS
) -> int:
    """Count the replies that `sweep` generates for each prompt, if no strength degenerates.

    Args:
        settings: The setting `empathy.steering`.
        per_prompt: How many matched random directions answer each prompt.
        facets: The run's facets.

    Returns:
        The number.
    """
    arms = len(arms_of(facets))
    band = {max(settings.alphas), *settings.random_alphas} - {0}
    random_doses = len(facets) * len(band) + arms - len(facets)
    randoms = 2 * settings.random_directions + per_prompt
    prompted = 2 * len(set(facets) & set(FACETS))
    return 1 + arms * (len(settings.alphas) - 1) + randoms * random_doses + prompted


def ablation_conditions(
    settings: AblationSettings, per_prompt: int, facets: Collection[str] = FACETS
) -> int:
    """Return the same count for `ablate`, from its `settings`, `per_prompt` and `facets`."""
    return 1 + settings.random_directions + len(facets) * (2 + per_prompt)
