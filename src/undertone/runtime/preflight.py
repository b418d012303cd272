"""What would stop a run, found before any job starts."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import partial

from undertone.corpora.download import obstacle as corpus_obstacle
from undertone.corpora.sources import Source
from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.hosted.preflight import hosted_obstacles
from undertone.models.local.hub import obstacle as weights_obstacle
from undertone.settings import Settings


def check_run(
    settings: Settings,
    missing: Sequence[Source],
    to_download: Sequence[Model],
    to_call: Sequence[Model],
    today: date,
) -> None:
    """Check that the corpora, models and keys which a run needs can be had.

    Args:
        settings: The run's settings.
        missing: The corpus files that it will download.
        to_download: The models that it will fetch from the Hub.
        to_call: The hosted models that it will call.
        today: The date, against which a model may be retired.

    Raises:
        InputError: With every problem at once.
    """
    with ThreadPoolExecutor(max(1, len(missing))) as pool:
        corpora = list(pool.map(partial(corpus_obstacle, data_dir=settings.data_dir), missing))
    hosted = [] if settings.replay else hosted_obstacles(to_call, settings.budget, today)
    if problems := list(filter(None, [*corpora, *map(weights_obstacle, to_download), *hosted])):
        listed = "".join(f"\n{problem}" for problem in problems).replace("\n", "\n  ")
        raise InputError(f"No job was started:{listed}")
