"""Turns the command's own options into Snakemake's arguments. All others pass through."""

import json
import re
from argparse import ArgumentError, ArgumentParser, Namespace
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from undertone.errors import InputError
from undertone.inputs.tables.sources import uncompressed
from undertone.workflow.settings import NAMED_AFTER
from undertone.workflow.studies import STUDIES

CORES_FLAGS = ("--cores", "-c")
# The key under `own` that `--data` fills, by the word that is typed before it.
TABLES = {
    word: study.own_table
    for name, study in STUDIES.items()
    if study.own_table
    for word in (name, study.own_table)
}
OWN_OPTIONS = {
    "predictions": "predictions",
    "target": "stance_target",
    "concept": "concept_name",
    "description": "concept_description",
}
REPEATED = ("--move", "--set")
OPTIONS = (
    *REPEATED,
    *(f"--{n}" for n in ("data", "outcome", "preset", "name", "seed", "studies", *OWN_OPTIONS)),
)
SEPARATOR = "--rerun-incomplete"  # a flag that takes no value, and that every run has anyway
TARGETS = (*TABLES, "check", "compare", "estimate", "publish", "labelling_sheet", "empathy_panel")


class Arguments(NamedTuple):
    """A command line, as it was read.

    Attributes:
        snakemake: What to give Snakemake.
        full_output: Whether the user asked for Snakemake's output in place of the summary.
    """

    snakemake: list[str]
    full_output: bool


def read_arguments(typed: list[str]) -> Arguments:
    """Return what the `typed` arguments mean. Our options go over `--config`."""
    try:
        given, rest = _parser().parse_known_args(list(_separated(typed)))
    except ArgumentError as error:
        raise InputError(f"{error}. `undertone --help` has examples.") from None
    settings = [*given.config, *_settings(given, rest)]
    end = rest.index("--") if "--" in rest else len(rest)
    rest[end:end] = ["--config", *settings] if settings else []
    return Arguments(rest, given.full_output)


def with_cores(arguments: list[str]) -> list[str]:
    """Return Snakemake's `arguments`, with a missing or bare `--cores` read as `--cores all`."""
    for position, argument in enumerate(arguments):
        if argument in CORES_FLAGS:
            before, after = arguments[: position + 1], arguments[position + 1 :]
            has_value = after and (after[0].isdigit() or after[0] == "all")
            return arguments if has_value else [*before, "all", *after]
        if argument.startswith(("--cores=", "-c")):
            return arguments
    return ["--cores=all", *arguments]


def unknown_target(word: str) -> str:
    """Return the message for `word`, which is no target, with the one that was probably meant."""
    close = get_close_matches(word.casefold(), TARGETS, n=1)
    advice = f"Did you mean '{close[0]}'?" if close else "`undertone --help` has examples."
    return f"There is no target '{word}'. {advice}"


def _separated(typed: list[str]) -> Iterator[str]:
    """Keep a flag of Snakemake's before one of ours from taking the words after ours as values."""
    for position, word in enumerate(typed):
        if position and word.partition("=")[0] in (*OPTIONS, "--config", "-C", "--full-output"):
            yield SEPARATOR
        # Flags without a value may be joined to -C, as in -nC.
        yield from [word[:-1], "-C"] if re.fullmatch(r"-[nkpFfq]+C", word) else [word]


def _parser() -> ArgumentParser:
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for option in OPTIONS:
        repeats: Any = {"action": "append", "default": []} if option in REPEATED else {}
        parser.add_argument(option, **repeats)
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    parser.add_argument("--full-output", action="store_true")
    return parser


def _settings(given: Namespace, rest: list[str]) -> Iterator[str]:
    """Yield the entries of `--config`. A word that only says what `--data` is leaves `rest`."""
    own: dict[str, object] = {
        key: value for name, key in OWN_OPTIONS.items() if (value := getattr(given, name))
    }
    for key, values in {"moves": given.move, "outcome": filter(None, [given.outcome])}.items():
        if named := dict(map(_definition, values)):
            own[key] = named
    word = next((word for word in rest if word in TABLES), None)
    if given.data is not None:
        if word is None:
            raise InputError(_without_study(rest))
        own[TABLES[word]] = given.data
    if word and own:
        rest.remove(word)  # so that the run goes on to the report
    elif word and word not in STUDIES:
        raise InputError(
            "Give the concept as examples, with --data FILE, or in words, with --concept NAME and "
            "--description SENTENCE."
        )
    plain = {key: getattr(given, key) for key in ("preset", "name", "seed", "studies")}
    if _is_named_after_data(given):
        plain[NAMED_AFTER] = given.concept or uncompressed(Path(given.data)).stem
    for key, value in (plain | {"own": own or None}).items():
        if value is not None:
            yield _entry(key, value)
    yield from map(_dotted, given.set)


def _is_named_after_data(given: Namespace) -> bool:
    is_named = any(entry.startswith("name=") for entry in (*given.config, *given.set))
    return given.name is None and not is_named and bool(given.data or given.concept)


def _without_study(rest: list[str]) -> str:
    close = [found for word in rest for found in get_close_matches(word.casefold(), TABLES, n=1)]
    return (
        "Say before --data what the table is for: concept, stance or threads, as in "
        f"`undertone {[*close, 'stance'][0]} --data mine.csv`."
    )


def _definition(typed: str) -> tuple[str, str | None]:
    name, _, definition = typed.partition("=")
    return name.strip(), definition.strip() or None


def _dotted(setting: str) -> str:
    path, equals, typed = setting.partition("=")
    if not equals:
        raise InputError(f"--set {setting} has no value. Write it as --set {setting}=VALUE.")
    value: object = typed
    if typed.startswith(("[", "{")):
        try:
            value = yaml.load(typed, yaml.BaseLoader)
        except yaml.YAMLError:
            raise InputError(f"--set {path}: close the brackets in '{typed}'.") from None
    key, *inner = path.split(".")
    if key == "models" and len(inner) > 2:  # a model's name may hold dots, as in qwen2.5-7b
        inner = [".".join(inner[:-1]), inner[-1]]
    for name in reversed(inner):
        value = {name: value}
    return _entry(key, value)


def _entry(key: str, value: object) -> str:
    """Snakemake reads the value as YAML, in which JSON keeps a user's text as it is."""
    return f"{key}={json.dumps(value, ensure_ascii=False)}"
