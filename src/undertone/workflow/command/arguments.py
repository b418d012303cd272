"""Turns the command's own options into Snakemake's arguments. All others pass through."""

import json
import re
from argparse import ArgumentError, ArgumentParser
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from undertone.errors import InputError
from undertone.inputs.tables.sources import uncompressed
from undertone.workflow.command.options import (
    EVERY_RUN,
    MODEL,
    QUESTIONS,
    RUN_OPTIONS,
    STUDIES,
    SUBCOMMANDS,
    Option,
    add_options,
)
from undertone.workflow.settings import NAMED_AFTER, TYPED_MODELS

CORES_FLAGS = ("--cores", "-c")
SEPARATOR = "--rerun-incomplete"  # a flag that takes no value, and that every run has anyway
TARGETS = (*SUBCOMMANDS, "empathy_panel")
Given = dict[str, Any]  # what was typed for each of our options, by its flag


class Arguments(NamedTuple):
    """What to give Snakemake, and whether the user asked for its output in place of the summary."""

    snakemake: list[str]
    full_output: bool


def read_arguments(typed: list[str]) -> Arguments:
    """Read a run's command line. Our options go over `--config`, and `--set` goes over both."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    add_options(parser, RUN_OPTIONS)
    parser.add_argument("--config", "-C", dest="--config", nargs="*", action="extend")
    try:
        parsed, rest = parser.parse_known_args(list(_separated(typed)))
    except ArgumentError as error:
        raise InputError(f"{error}. `undertone --help` has examples.") from None
    given = {flag: values for flag, values in vars(parsed).items() if values}
    config, dotted = given.pop("--config", []), given.get("--set", [])
    word = next((word for word in rest if word in QUESTIONS), None)
    options = [option for option in _options_meant(word, given, rest) if option.setting]

    entries = [*config, *(_entry(o.setting, o.form(given[o.flag])) for o in options)]
    entries += map(_dotted, dotted)
    if models := [name for o in options if o.value == MODEL for name in given[o.flag]]:
        entries.append(_entry(TYPED_MODELS, models))
    if (subject := _subject(given)) and not any(entry.startswith("name=") for entry in entries):
        entries.append(_entry(NAMED_AFTER, subject))

    if word and any(
        o.setting.startswith("own.audit" if word == "audit" else "own.") for o in options
    ):
        rest.remove(word)  # it is then no target, so that the run goes on to the report
    elif word == "audit":
        raise InputError("Give the items with their gold labels, as --data FILE.")
    elif word == "measure":
        raise InputError("Give the table with --data FILE, and the estimate with --formula TEXT.")
    elif word == "concept":
        raise InputError(
            "Give the concept as examples, with --data FILE, or in words, with --concept NAME and "
            "--description SENTENCE."
        )
    end = rest.index("--") if "--" in rest else len(rest)
    rest[end:end] = ["--config", *entries] if entries else []
    return Arguments(rest, "--full-output" in given)


def with_cores(arguments: list[str]) -> list[str]:
    """Read a missing or bare `--cores` among Snakemake's arguments as `--cores all`."""
    for position, argument in enumerate(arguments):
        if argument in CORES_FLAGS:
            before, after = arguments[: position + 1], arguments[position + 1 :]
            has_value = after and (after[0].isdigit() or after[0] == "all")
            return arguments if has_value else [*before, "all", *after]
        if argument.startswith(("--cores=", "-c")):
            return arguments
    return ["--cores=all", *arguments]


def unknown_target(word: str) -> str:
    """Say that a word is no target, and which one was probably meant."""
    close = get_close_matches(word.casefold(), TARGETS, n=1)
    advice = f"Did you mean '{close[0]}'?" if close else "`undertone --help` lists the subcommands."
    return f"There is no target '{word}'. {advice}"


def _separated(typed: list[str]) -> Iterator[str]:
    """Keep a flag of Snakemake's before one of ours from taking the words after ours as values."""
    ours = {"--config", "-C", *(option.flag for option in RUN_OPTIONS)}
    for position, word in enumerate(typed):
        if position and word.partition("=")[0] in ours:
            yield SEPARATOR
        # Flags without a value may be joined to -C, as in -nC.
        yield from [word[:-1], "-C"] if re.fullmatch(r"-[nkpFfq]+C", word) else [word]


def _options_meant(word: str | None, given: Given, rest: list[str]) -> Iterator[Option]:
    """Find what each typed flag means to the question `word`, or to the one that is implied."""
    general = {option.flag: option for option in (*EVERY_RUN, STUDIES)}
    flags = [flag for flag in given if flag not in general]
    yield from (option for flag, option in general.items() if flag in given)
    meanings = {name: {o.flag: o for o in one.options} for name, one in QUESTIONS.items()}
    fitting = [name for name in QUESTIONS if meanings[name].keys() >= set(flags)]
    # Without a word, the question is that of `--studies`, or the one that has all these flags.
    implied = [word] if word else [n for n in fitting if [n] == given.get("--studies")] or fitting
    for flag in flags:
        takers = [name for name in QUESTIONS if flag in meanings[name]]
        if word and word not in takers:
            raise InputError(
                f"{flag} does not apply to {word}, only to {' or '.join(takers)}. "
                f"`undertone {word} --help` lists its options."
            )
        meant = [meanings[name][flag] for name in implied or takers]
        if len({option.setting for option in meant}) > 1:
            close = (one for typed in rest for one in get_close_matches(typed.casefold(), takers))
            raise InputError(
                f"Say before {flag} which question it is for ({', '.join(takers)}), as in "
                f"`undertone {next(close, takers[0])} {flag} {given[flag][-1]}`."
            )
        yield meant[0]


def _subject(given: Given) -> str | None:
    """Name the concept or the file that was typed, after which the run's folder is called."""
    less = "less " * ("--suppress" in given)
    if "--concept" in given:
        return f"{less}{given['--concept'][-1]}"
    return less + uncompressed(Path(given["--data"][-1])).stem if "--data" in given else None


def _dotted(setting: str) -> str:
    key, equals, typed = setting.partition("=")
    if not equals:
        raise InputError(f"--set {setting} has no value. Write it as --set {setting}=VALUE.")
    try:
        is_nested = typed.startswith(("[", "{"))
        return _entry(key, yaml.load(typed, yaml.BaseLoader) if is_nested else typed)
    except yaml.YAMLError:
        raise InputError(f"--set {key}: close the brackets in '{typed}'.") from None


def _entry(dotted_key: str, value: object) -> str:
    """Write a setting for `--config`, which reads YAML. In it, JSON keeps a text as it is."""
    key, *inner = dotted_key.split(".")
    if key == "models" and len(inner) > 2:  # a model's name may hold dots, as in qwen2.5-7b
        inner = [".".join(inner[:-1]), inner[-1]]
    for name in reversed(inner):
        value = {name: value}
    return f"{key}={json.dumps(value, ensure_ascii=False)}"
