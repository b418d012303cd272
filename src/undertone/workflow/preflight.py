"""What would stop a run, found before any job starts."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial

from undertone.errors import InputError
from undertone.models.config import int8_obstacle, read_config
from undertone.models.hosted.preflight import hosted_obstacles
from undertone.models.local.hub import obstacle as weights_obstacle
from undertone.papers.sources import obstacle as corpus_obstacle
from undertone.workflow.requirements import Requirements
from undertone.workflow.settings import Settings
from undertone.workflow.studies import STUDIES


def check_run(settings: Settings, needed: Requirements, today: date) -> None:
    """Check that the corpora, models and keys which a run needs can be had.

    Args:
        settings: The run's settings.
        needed: What the jobs that are about to run will fetch and call.
        today: The date, against which a model may be retired.

    Raises:
        InputError: With every problem at once.
    """
    with ThreadPoolExecutor(max(1, len(needed.corpora))) as pool:
        corpora = pool.map(partial(corpus_obstacle, data_dir=settings.data_dir), needed.corpora)
    if problems := [*filter(None, corpora), *model_obstacles(settings, needed, today)]:
        listed = "".join(f"\n{problem}" for problem in problems).replace("\n", "\n  ")
        raise InputError(f"No job was started:{listed}")


def model_obstacles(settings: Settings, needed: Requirements, today: date) -> list[str]:
    """Find the models that a run cannot use, without using the network.

    Args:
        settings: The run's settings.
        needed: What the jobs that are about to run will fetch and call.
        today: The date, against which a model may be retired.

    Returns:
        A message for each problem, such as a missing key or token, with its remedy.
    """
    to_call = [] if settings.replay else needed.hosted
    hosted = hosted_obstacles(to_call, settings.budget, today, settings.cache_dir)
    local = [
        *_not_causal(settings),
        *_not_in_int8(settings),
        *map(weights_obstacle, needed.weights),
    ]
    return [*filter(None, local), *hosted]


def _not_in_int8(settings: Settings) -> Iterator[str | None]:
    asked = (settings.model(name) for name, spec in settings.models.items() if spec.dtype == "int8")
    return (int8_obstacle(model, read_config(model)) for model in asked)


def _not_causal(settings: Settings) -> Iterator[str]:
    """A model's config decides where it is at hand, and else its entry in the catalogue."""
    for study in STUDIES:
        for role in getattr(settings, study).roles():
            for model in map(settings.model, role.names if role.causal else []):
                config = read_config(model)
                if config.get("is_encoder_decoder") if config else model.encoder_decoder:
                    yield (
                        f"{study}.{role.setting}: '{model.name}' is an encoder-decoder, and only a "
                        "causal model can be probed or steered. Name a causal one."
                    )
