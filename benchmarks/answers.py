"""How often each answer to a user's question is false, and how often it finds a real effect.

python -m benchmarks.answers [effects] [audit] [concept]
"""

import json
import logging
import os
import subprocess
import sys
from collections import Counter
from importlib import import_module

from benchmarks.release import LATEST, environment_of, release_checkout
from benchmarks.worlds.world import World

QUESTIONS = ["effects", "audit", "concept"]
DRAWS = int(os.environ.get("UNDERTONE_DRAWS", 100))
FIRST_SEED = 100_000  # no method was developed on these


def rates(world: World) -> dict[str, float]:
    """Draw a world without its effect and with it, and count the answers."""
    seeds = range(FIRST_SEED, FIRST_SEED + DRAWS)
    without, real = (Counter(world.answer(seed, is_real) for seed in seeds) for is_real in (0, 1))
    counts = {
        "false yes": without["yes"] + real["wrong sign"],
        "false no": real["no"],
        "power": real["yes"],
        "true no": without["no"],
    }
    return {name: count / DRAWS for name, count in counts.items()}


def released(question: str) -> list[dict[str, float]]:
    """Return the rates of the latest release, which runs in a process of its own."""
    command = [sys.executable, "-m", "benchmarks.answers", "--alone", question]
    said = subprocess.check_output(command, env=environment_of(release_checkout(LATEST)), text=True)
    return json.loads(said)


def main(*questions: str) -> None:
    logging.disable(logging.WARNING)
    if questions[:1] == ("--alone",):
        worlds = import_module(f"benchmarks.worlds.{questions[1]}").WORLDS
        print(json.dumps([rates(world) for world in worlds]))
        return
    for question in questions or QUESTIONS:
        print(f"\n{question}: percent of {DRAWS} draws, with commit {LATEST}'s in brackets\n")
        print(
            "| question | world | false yes | false no | power | true no |",
            "| --- " * 6 + "|",
            sep="\n",
        )
        worlds = import_module(f"benchmarks.worlds.{question}").WORLDS
        for world, before in zip(worlds, released(question), strict=True):
            cells = (f"{rate:.0%} ({before[name]:.0%})" for name, rate in rates(world).items())
            print(f"| `{world.question}` | {world.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
