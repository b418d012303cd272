"""How often each answer to a user's question is false, and how often it finds a real effect.

python -m benchmarks.answers [effects] [audit] [concept]
"""

import hashlib
import inspect
import json
import logging
import os
import subprocess
import sys
from collections import Counter
from importlib import import_module
from types import ModuleType

from benchmarks.release import LATEST, PEERS, environment_of, release_checkout
from benchmarks.worlds.world import World
from undertone.errors import InputError

QUESTIONS = ["effects", "audit", "concept"]
COLUMNS = ["question", "world", "false yes", "false no", "true no", "power", f"power at {LATEST}"]
DRAWS = int(os.environ.get("UNDERTONE_DRAWS", 100))  # without the effect, and half as many with it
# The concept's worlds call the library's internals, so the release answers them as they were
# written at this commit, for its modules. A change to what they simulate needs a new baseline.
WRITTEN_FOR_THE_RELEASE = {"benchmarks.worlds.concept": "ba87554"}
FIRST_SEED = 100_000  # no method was developed on these


def answer_or_refusal(world: World, seed: int, is_real: bool) -> str:
    try:
        return world.answer(seed, is_real)
    except InputError:
        return "refused"


def shares(world: World, is_real: bool) -> Counter[str]:
    """Return the percentage of each answer in `world`, with its effect if `is_real`."""
    seeds = range(FIRST_SEED, FIRST_SEED + DRAWS // (1 + is_real))
    counts = Counter(answer_or_refusal(world, seed, is_real) for seed in seeds)
    return Counter({answer: round(100 * n / len(seeds)) for answer, n in counts.items()})


def released_power(module: ModuleType) -> list[int]:
    """Return the latest release's power in each world of `module`. It is kept until they change."""
    source = hashlib.sha256(inspect.getsource(module).encode()).hexdigest()[:12]
    if not (path := PEERS / f"power-{LATEST}-{DRAWS}-{source}.json").exists():
        command = [sys.executable, "-m", "benchmarks.answers", "--power", module.__name__]
        environment = environment_of(release_checkout(LATEST))
        commit = WRITTEN_FOR_THE_RELEASE.get(module.__name__)
        folder = release_checkout(commit) if commit else None
        path.write_bytes(subprocess.check_output(command, cwd=folder, env=environment))
    return json.loads(path.read_bytes())


def print_table(module: ModuleType) -> None:
    print("\n|", " | ".join(COLUMNS), "|\n" + "| --- " * len(COLUMNS) + "|")
    for world, before in zip(module.WORLDS, released_power(module), strict=True):
        without, real = shares(world, False), shares(world, True)
        rates = (
            max(without["yes"], real["wrong sign"]),
            real["no"],
            without["no"],
            real["yes"],
            before,
        )
        print(
            f"| `{world.question}` | {world.name} |", " | ".join(map(str, rates)), "|", flush=True
        )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    if sys.argv[1:2] == ["--power"]:
        print([shares(world, True)["yes"] for world in import_module(sys.argv[2]).WORLDS])
    else:
        for question in sys.argv[1:] or QUESTIONS:
            print_table(import_module(f"benchmarks.worlds.{question}"))
