"""What a run has spent, and the budget that caps it.

Receipts lie outside every rule's outputs, because Snakemake deletes those when a job fails. Each
attempt at a job appends to a file of its own.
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
    """Calls to one model. An unconfirmed one has no tokens, and the most that it can have cost."""

    model: str
    calls: int = 0
    cached: int = 0
    unconfirmed: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = 0.0
    id: str = field(default_factory=lambda: uuid4().hex)


def read_usage_records(folder: Path) -> Iterator[tuple[str, UsageRecord]]:
    """Each receipt of a run, with its study. A later line with the same id settles an earlier."""
    for path in sorted(folder.glob("*/*.jsonl")):
        # What follows the last newline was being written when its job was killed.
        *lines, _ = path.read_bytes().split(b"\n")
        receipts = [_parse(line, path, number) for number, line in enumerate(lines, 1)]
        yield from ((path.parent.name, r) for r in {r.id: r for r in receipts}.values())


def spent(folder: Path) -> float:
    return sum(receipt.dollars or 0.0 for _, receipt in read_usage_records(folder))


class BudgetTracker:
    """Writes one job's receipts. Hosted jobs run one at a time, so only its threads compete."""

    def __init__(self, folder: Path, study: str, budget: float | None) -> None:
        self.folder, self.budget = folder, budget
        self.path = folder / study / f"{uuid4().hex}.jsonl"
        self._spent: float | None = None
        self._held: dict[str, float] = {}
        self._turn = threading.Condition()

    def add(self, receipt: UsageRecord) -> None:
        line = json.dumps({"format_version": FORMAT_VERSION, **asdict(receipt)})
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self._turn, self.path.open("a", encoding="utf-8") as file:
                file.write(line + "\n")
        except OSError as error:
            raise InputError(
                f"{self.path} could not be written ({error.strerror}). Make room, and run again."
            ) from None

    def hold(self, ceiling: UsageRecord) -> None:
        """Set aside the most that a call can cost before it is sent. `settle` must follow."""
        with self._turn:
            if self._spent is None:
                self._spent = spent(self.folder)
            # The calls in flight will cost less than is held for them, which may make room.
            self._turn.wait_for(lambda: self._fits(ceiling) or not self._held)
            if not self._fits(ceiling):
                raise InputError(
                    f"The budget of ${self.budget:g} is used up: this run has spent "
                    f"${self._spent:.4f}. Every reply is stored. Raise `budget` and run again to "
                    "carry on; the target `estimate` says what the rest will cost."
                )
            self.add(ceiling)
            self._held[ceiling.id] = ceiling.dollars or 0.0

    def settle(self, receipt: UsageRecord) -> None:
        with self._turn:
            del self._held[receipt.id]
            self._spent = (self._spent or 0.0) + (receipt.dollars or 0.0)
            self._turn.notify_all()
            self.add(receipt)

    def _fits(self, receipt: UsageRecord) -> bool:
        if self.budget is None or receipt.dollars == 0:
            return True
        if receipt.dollars is None:
            raise InputError(unpriced(receipt.model))
        return (self._spent or 0.0) + sum(self._held.values()) + receipt.dollars <= self.budget


def unpriced(name: str) -> str:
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
            f"{path}, line {number}: this receipt is damaged, so the run's spend is not known. "
            "Delete the line, and run again."
        ) from None
