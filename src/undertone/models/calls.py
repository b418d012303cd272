"""What every back end does around its calls: ask once, store at once, and count the nulls."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from undertone.errors import InputError
from undertone.models.cache import CallCache, Json, digest
from undertone.models.catalogue import CallSettings
from undertone.models.interface import Choice, Generation
from undertone.models.usage import Budget, UsageRecord
from undertone.status import Status

Answer = TypeVar("Answer", Choice, Generation)
Keep = Callable[[Mapping[str, Json]], None]
# Given each missing key with a row that asks for it, hands `Keep` the replies as they come.
Send = Callable[[Mapping[str, int], Keep], None]

REMEDIES = {
    Status.TRUNCATED: "raise the token cap, which for a choice is models.{name}.answer_tokens",
    Status.UNREADABLE: "list json_schema in models.{name}.accepts if the server has it",
}
FEWEST_ANSWERS = 40  # a shorter list may have the nulls of one this long, or one would stop the job


@dataclass(frozen=True)
class CallContext:
    """What the calls of a run share. A model that is given none stores and counts nothing."""

    cache_dir: Path | None
    budget: Budget
    settings: CallSettings
    replay: bool = False


class Caller:
    def __init__(self, name: str, identity: Json | None, run: CallContext | None) -> None:
        self.name, self.run = name, run
        folder = run and run.cache_dir
        self.cache = CallCache(folder, identity) if folder and identity else None

    def answers(
        self, requests: Sequence[Json], send: Send, read: Callable[[Json], Answer]
    ) -> list[Answer]:
        """`read` of each request's reply. Only distinct requests that are not stored are sent."""
        keys = [digest(request) for request in requests]
        by_key = dict(zip(keys, requests, strict=True))
        answers: dict[str, Answer] = {}
        nulls = _NullLimit(self.name, len(by_key), self.run)

        def take(replies: Mapping[str, Json]) -> None:
            taken = {key: read(reply) for key, reply in replies.items()}
            answers.update(taken)
            nulls.count(answer.status for answer in taken.values() if answer.is_null)

        def keep(replies: Mapping[str, Json]) -> None:
            if self.cache:
                self.cache.put(by_key, replies)
            take(replies)

        if self.cache and (stored := self.cache.get(by_key)):
            self.note(UsageRecord(self.name, cached=len(stored)))
            take(stored)
        if missing := {key: row for row, key in enumerate(keys) if key not in answers}:
            if self.cache:
                self.cache.check_writable()
            send(missing, keep)
        return [answers[key] for key in keys]

    def note(self, receipt: UsageRecord) -> None:
        if self.run:
            self.run.budget.add(receipt)


class _NullLimit:
    """Stops as soon as the limit is sure to be passed, so that no more is paid for."""

    def __init__(self, name: str, total: int, run: CallContext | None) -> None:
        self.name, self.total = name, total
        self.limit = run.settings.max_null_share if run else 1.0
        self._statuses: Counter[Status] = Counter()
        self._lock = threading.Lock()

    def count(self, statuses: Iterable[Status]) -> None:
        with self._lock:
            self._statuses.update(statuses)
            if self._statuses.total() / max(self.total, FEWEST_ANSWERS) <= self.limit:
                return
            found = ", ".join(f"{n} {status}" for status, n in self._statuses.most_common())
            remedies = "".join(f"{REMEDIES[s]}, " for s in self._statuses if s in REMEDIES)
        raise InputError(
            f"More than {self.limit * 100:g}% of the {self.total} answers asked of '{self.name}' "
            f"are null ({found}). Name another model, {remedies.format(name=self.name)}or raise "
            "calls.max_null_share to go on with the nulls. Every reply so far is stored."
        )
