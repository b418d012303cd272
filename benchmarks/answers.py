"""How often each answer to a user's question is false, and how often it finds a real effect.

python -m benchmarks.answers [effects] [audit] [concept]
"""

import logging
import os
import sys
from collections import Counter
from importlib import import_module
from types import ModuleType

from benchmarks.worlds.world import World
from undertone.errors import InputError

QUESTIONS = ["effects", "audit", "concept"]
COLUMNS = ["question", "world", "false yes", "false no", "true no", "power"]
DRAWS = int(os.environ.get("UNDERTONE_DRAWS", 100))  # without the effect, and half as many with it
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


def print_table(module: ModuleType) -> None:
    print("\n|", " | ".join(COLUMNS), "|\n" + "| --- " * len(COLUMNS) + "|")
    for world in module.WORLDS:
        without, real = shares(world, False), shares(world, True)
        rates = max(without["yes"], real["wrong sign"]), real["no"], without["no"], real["yes"]
        print(
            f"| `{world.question}` | {world.name} |", " | ".join(map(str, rates)), "|", flush=True
        )


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for question in sys.argv[1:] or QUESTIONS:
        print_table(import_module(f"benchmarks.worlds.{question}"))
