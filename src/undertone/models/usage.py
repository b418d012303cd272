"""What a run has spent, and the budget that caps it.

Usage records lie outside every rule's outputs, because Snakemake deletes those when a job fails.
Each attempt at a job appends to a file of its own.
"""

import json
import threading
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from uuid import uuid4

from undertone.errors import InputError

FORMAT_VERSION = 1


@dataclass(frozen=True)
class UsageRecord:
    """What some calls to one model have used.

    Attributes:
        model: The model's name.
        calls: The calls that it answered.
        cached: The calls that the call cache answered.
        unconfirmed: The calls whose reply was lost or came with no token count. Such a call adds no
            tokens, and the most that it can have cost.
        input_tokens: The tokens that were sent.
        output_tokens: The tokens that came back.
        dollars: The cost in US dollars, or None if the model has no price.
        id: A later record with the same id replaces this one.
    """

    model: str
    calls: int = 0
    cached: int = 0
    unconfirmed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0.0
    id: str = field(default_factory=lambda: uuid4().hex)


def read_usage_records(folder: Path) -> Iterator[tuple[str, UsageRecord]]:
    """Read each usage record with its study. Of records with one id, the last counts."""
    for path in sorted(folder.glob("*/*.jsonl")):
        # What follows the last newline was being written when its job was killed.
        *lines, _ = path.read_bytes().split(b"\n")
        records = [_parse(line, path, number) for number, line in enumerate(lines, 1)]
        yield from ((path.parent.name, r) for r in {r.id: r for r in records}.values())


def spent(folder: Path) -> float:
    """Add up the US dollars of a folder's usage records."""
    return sum(record.dollars or 0.0 for _, record in read_usage_records(folder))


class Budget:
    """A cap in US dollars, or None, which the threads of one model share. It counts in memory."""

    def __init__(self, limit: float | None) -> None:
        self.limit = limit
        self._spent = 0.0
        self._reserved: dict[str, float] = {}
        self._turn = threading.Condition()

    @property
    def spent(self) -> float:
        """The US dollars that the finished calls have cost."""
        return self._spent

    def add(self, record: UsageRecord) -> None:
        """Log a record. Only a `BudgetTracker` keeps a log."""

    def reserve(self, ceiling: UsageRecord) -> None:
        """Set aside the most that a call can cost, before it is sent. `settle` must follow.

        It raises an `InputError` if that does not fit even with no other call in flight.
        """
        with self._turn:
            # The calls in flight will cost less than is reserved for them, which may make room.
            self._turn.wait_for(lambda: self._fits(ceiling) or not self._reserved)
            if not self._fits(ceiling):
                raise InputError(f"The budget of ${self.limit:g} is used up: {self._remedy()}")
            self.add(ceiling)
            self._reserved[ceiling.id] = ceiling.dollars or 0.0

    def settle(self, record: UsageRecord) -> None:
        """Replace a reservation by the record of what the call did cost, which has the same id."""
        with self._turn:
            del self._reserved[record.id]
            self._spent += record.dollars or 0.0
            self._turn.notify_all()
            self.add(record)

    def _fits(self, record: UsageRecord) -> bool:
        if self.limit is None or record.dollars == 0:
            return True
        if record.dollars is None:
            raise InputError(self._unpriced(record.model))
        return self.spent + sum(self._reserved.values()) + record.dollars <= self.limit

    def _remedy(self) -> str:
        return (
            f"this model has spent ${self.spent:.4f}. Load it again with a larger `budget`: the "
            "replies that are in the call cache are not paid for twice."
        )

    def _unpriced(self, name: str) -> str:
        return (
            f"'{name}' has no price, so the budget cannot cap it. Load it with `price`, or with "
            "budget=None."
        )


class BudgetTracker(Budget):
    """The budget of a workflow run, as one job sees it. It writes the job's usage records.

    All records in `folder` count against the limit. Hosted jobs run one at a time, so only this
    job's threads compete for what is left.
    """

    def __init__(self, folder: Path, study: str, limit: float | None) -> None:
        super().__init__(limit)
        self.folder, self.path = folder, folder / study / f"{uuid4().hex}.jsonl"
        self._earlier: float | None = None

    @property
    def spent(self) -> float:
        """The US dollars that the whole run has spent, as of this job's latest call."""
        return (self._earlier or 0.0) + self._spent

    def add(self, record: UsageRecord) -> None:
        """Append a record to this job's file."""
        line = json.dumps({"format_version": FORMAT_VERSION, **asdict(record)})
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._turn, self.path.open("a", encoding="utf-8") as file:
                file.write(line + "\n")
        except OSError as error:
            raise InputError(
                f"{self.path} could not be written ({error.strerror}). Make room, and run again."
            ) from None

    def reserve(self, ceiling: UsageRecord) -> None:
        """Set a call's cost aside, having read at the first call what earlier jobs have spent."""
        with self._turn:
            if self._earlier is None:
                self._earlier = spent(self.folder)
        super().reserve(ceiling)

    def _remedy(self) -> str:
        return (
            f"this run has spent ${self.spent:.4f}. Every reply is stored. Raise `budget` and run "
            "again to carry on; the target `estimate` says what the rest will cost."
        )

    def _unpriced(self, name: str) -> str:
        return unpriced(name)


def unpriced(name: str) -> str:
    """Word the error of a run that has a budget, and a hosted model without a price."""
    return (
        f"'{name}' has no price, so the budget cannot cap it. Give models.{name}.price, "
        "or set budget=null."
    )


def _parse(line: bytes, path: Path, number: int) -> UsageRecord:
    try:
        fields = json.loads(line)
        if fields.pop("format_version") > FORMAT_VERSION:
            raise InputError(f"{path} was written by a later Undertone. Upgrade Undertone.")
        return UsageRecord(**fields)
    except (ValueError, TypeError, KeyError, AttributeError):
        raise InputError(
            f"{path}, line {number}: this usage record is damaged, so the run's spend is not "
            "known. Delete the line, and run again."
        ) from None
