"""What every back end does around its calls: ask once, store at once, and count the nulls."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Protocol, TypeVar

from undertone.errors import InputError
from undertone.models.cache import CallCache, Json, digest
from undertone.models.catalogue import CallSettings
from undertone.models.usage import Budget, UsageRecord
from undertone.status import Status


class _Answer(Protocol):
    @property
    def status(self) -> Status: ...

    @property
    def is_null(self) -> bool: ...


Answer = TypeVar("Answer", bound=_Answer)
Store = Callable[[Mapping[str, Json]], None]
# Takes each missing key with a row that asks for it, and hands replies to `Store` as they come.
Send = Callable[[Mapping[str, int], Store], None]
# Takes a request and its reply. Gives the reply to read, or None if a stored one no longer holds.
Check = Callable[[Json, Json], Json | None]

REMEDIES = {
    Status.TRUNCATED: "raise the token cap, which for a choice is models.{name}.answer_tokens and "
    "for a local model's thinking is thinking_tokens, turn off the thinking of a model that thinks",
    Status.TOO_LONG: "give a server of your own a longer context and state it in "
    "models.{name}.context_tokens",
    Status.NO_OPTION: "check its chat template or lower models.{name}.min_option_mass",
    Status.UNREADABLE: "list json_schema in models.{name}.accepts if the server has it",
}
FEWEST_ANSWERS = 40  # a shorter list counts as this long, so that one null does not stop a job
_WHOLE: ContextVar[int] = ContextVar("whole", default=0)


@contextmanager
def as_part_of(total: int) -> Iterator[None]:
    """Count nulls as a share of `total` answers, where only the hard part of those is asked."""
    token = _WHOLE.set(total)
    try:
        yield
    finally:
        _WHOLE.reset(token)


@dataclass(frozen=True)
class CallContext:
    """What the model calls of a run share. A model that is given none stores and counts nothing.

    Attributes:
        cache_dir: The folder of the call cache, or None for no cache.
        budget: The cap on spending, which also takes the usage records.
        settings: Time-outs, and the share of null answers that is tolerated.
        replay: Whether a hosted call that is not in the cache is an error.
        today: The run's date. A model that is retired by then answers from the cache alone.
    """

    cache_dir: Path | None
    budget: Budget
    settings: CallSettings
    replay: bool = False
    today: date | None = None


class Caller:
    """Answers one model's requests from the call cache, and has the back end send the rest.

    `identity` tells its replies from another model's. With None, nothing is cached.
    """

    def __init__(self, name: str, identity: Json | None, calls: CallContext | None) -> None:
        self.name, self.calls = name, calls
        folder = calls and calls.cache_dir
        self.cache = CallCache(folder, identity) if folder and identity else None

    def answers(
        self,
        requests: Sequence[Json],
        send: Send,
        read: Callable[[Json], Answer],
        check: Check | None = None,
    ) -> list[Answer]:
        """Answer the requests in order, and send only the distinct ones that are not stored.

        `read` turns a stored reply into an answer. Too many null answers raise an `InputError`.
        """
        keys = [digest(request) for request in requests]
        by_key = dict(zip(keys, requests, strict=True))
        answers: dict[str, Answer] = {}
        nulls = _NullCounter(self.name, max(len(by_key), _WHOLE.get()), self.calls)

        def checked(replies: Mapping[str, Json]) -> dict[str, Json]:
            if check is None:
                return dict(replies)
            results = {key: check(by_key[key], reply) for key, reply in replies.items()}
            return {key: reply for key, reply in results.items() if reply is not None}

        def take(replies: Mapping[str, Json]) -> None:
            taken = {key: read(reply) for key, reply in replies.items()}
            answers.update(taken)
            nulls.count(answer.status for answer in taken.values() if answer.is_null)

        def store(replies: Mapping[str, Json]) -> None:
            if self.cache:
                self.cache.put(by_key, replies)
            take(checked(replies))

        if self.cache and (stored := checked(self.cache.get(by_key))):
            self.record_usage(UsageRecord(self.name, cached=len(stored)))
            take(stored)
        if missing := {key: row for row, key in enumerate(keys) if key not in answers}:
            if self.cache:
                self.cache.check_writable()
            send(missing, store)
        return [answers[key] for key in keys]

    def record_usage(self, record: UsageRecord) -> None:
        """Add `record` to the run's usage, if there is a run."""
        if self.calls:
            self.calls.budget.add(record)


class _NullCounter:
    """Raises as soon as a list's null share is sure to pass the limit, so no more is paid for."""

    def __init__(self, name: str, total: int, calls: CallContext | None) -> None:
        self.name, self.total = name, total
        self.limit = calls.settings.max_null_share if calls else 1.0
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
            "calls.max_null_share to go on with the nulls. Every reply so far is stored. In "
            "Python, these settings are options of load_model."
        )
