"""The command's subcommands and options, from which both its parser and its help are made.

A new question adds a `Subcommand` to `QUESTIONS`. This module imports nothing of the library, so
that the help comes at once.
"""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any, NamedTuple

MODEL = "MODEL"  # as an option's value: whatever `load_model` takes as a string
WIDTH = 80


class Option(NamedTuple):
    """An option, which may be typed several times.

    Attributes:
        flag: Its name as it is typed.
        value: What the help calls its value. It is empty for an option that takes none.
        help: What it is for.
        setting: The dotted key of the setting that it is short for, if any.
        form: Makes the setting from all the values that were typed. By default the last counts.
    """

    flag: str
    value: str
    help: str
    setting: str = ""
    form: Callable[[list[str]], object] = itemgetter(-1)


class Subcommand(NamedTuple):
    """A word that says what to do, with its help and the options that only it has.

    One that reads finished runs names them in `runs`, and takes no option of a run.
    """

    summary: str
    description: str
    examples: Sequence[str]
    options: Sequence[Option] = ()
    runs: Sequence[str] = ()


def _definitions(values: list[str]) -> dict[str, str | None]:
    parts = (value.partition("=") for value in values)
    return {name.strip(): definition.strip() or None for name, _, definition in parts}


def _definitions_by_level(values: list[str]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, definition in _definitions(values).items():
        name, _, level = key.partition(".")
        if level and definition:
            found.setdefault(name, {})[level] = definition
        else:
            found[key] = definition
    return found


EVERY_RUN = (
    Option("--preset", "NAME", "sample, laptop, open (a GPU) or paper (API keys)", "preset"),
    Option("--name", "NAME", "the run's folder in results/", "name"),
    Option("--seed", "N", "decides every random draw", "seed"),
    Option("--set", "KEY=VALUE", "any setting, as in --set batch_size.scoring=8"),
    Option("--full-output", "", "print all that Snakemake says, and no summary"),
)
STUDIES = Option("--studies", "NAMES", "which of the papers to run; by default all", "studies")
# These do one thing, and start no run.
ALONE = (
    Option("--init", "", "copy config.yaml and the SLURM profile to here"),
    Option("--redraw", "TABLE", "draw figures again from their .parquet files"),
    Option("--version", "", "print the version"),
    Option("--snakemake-help", "", "list Snakemake's flags, which all work too"),
)

_STEERING = (
    Option("--data", "FILE", "texts that are high and low in the concept", "own.concept"),
    Option("--concept", "NAME", "the concept's name; else the file's", "own.concept_name"),
    Option("--description", "TEXT", "the concept in a sentence", "own.concept_description"),
    Option("--suppress", "", "steer towards less of the concept", "own.concept_suppress", bool),
    Option(
        "--score",
        "SCORE",
        "your measure, in place of a judge: FILE.py, regex:PATTERN or classifier:MODEL:LABEL",
        "own.concept_score",
    ),
    Option(
        "--side-score",
        "NAME=SCORE",
        "a further side effect to measure",
        "own.concept_side_scores",
        _definitions,
    ),
    Option("--side-prompts", "FILE", "more prompts for side effects", "own.concept_side_prompts"),
    Option("--model", MODEL, "the model to steer", "empathy.models", list),
    Option(
        "--judge",
        MODEL,
        "the model that scores replies; given twice, the search's and then the test's",
        "empathy.judges",
        list,
    ),
)
_DEFINED = "; with NAME=DEFINITION, a model labels it"
_MOVES = (
    Option("--data", "FILE", "posts, with their ids, parents' ids and texts", "own.threads"),
    Option("--move", "NAME", f"a column, once for each move{_DEFINED}", "own.moves", _definitions),
    Option(
        "--outcome",
        "NAME",
        f"a column, replies or any_reply{_DEFINED}",
        "own.outcome",
        _definitions,
    ),
    Option("--model", MODEL, "the model that labels definitions", "threads.labeller.teacher"),
)
QUESTIONS = {
    "concept": Subcommand(
        "Does my steering vector work?",
        "Fit a steering vector for a concept, and test it against controls.\n"
        "Give examples of the concept, or only its name and a description.",
        [
            "concept --data examples/politeness.csv",
            'concept --concept formality --description "Official wording."',
        ],
        _STEERING,
    ),
    "audit": Subcommand(
        "Where does my classifier fail?",
        "Find the slices of the items on which a classifier fails, and the gold labels\n"
        "that are probably wrong. The predictions may also be a column of the items.",
        [
            "audit --data examples/reviews.csv",
            "audit --data items.csv --predictions mine.csv",
            "audit --data examples/reviews.csv --model sst-2",
        ],
        [
            Option("--data", "FILE", "items, with a text and a gold label", "own.audit"),
            Option("--predictions", "FILE", "your classifier's labels", "own.predictions"),
            Option("--model", MODEL, "a text classifier to run on them", "audit.classifiers", list),
        ],
    ),
    "stance": Subcommand(
        "Does my stance classifier fail on the harder items?",
        "Rate how hard each item's stance is to infer, and add that to the audit.\n"
        "Without a table, make the stance paper's tables and figures.",
        ["stance --data items.csv --predictions mine.csv"],
        [
            Option("--data", "FILE", "items, with a text, a target and a label", "own.stance"),
            Option("--predictions", "FILE", "your classifier's labels", "own.predictions"),
            Option("--target", "TEXT", "the one target of all the items", "own.stance_target"),
            Option("--model", MODEL, "the model that rates the items", "stance.rater"),
            Option("--human-labels", "FILE", "people's ratings of the items", "own.stance_ratings"),
        ],
    ),
    "threads": Subcommand(
        "What does a move, such as an apology, do to my threads?",
        "Estimate what a move, such as an apology, does to the replies to a post.\n"
        "Without a table, make the threads paper's tables and figures.",
        [
            "threads --data examples/moves.csv --move apology --outcome score",
            'threads --data posts.csv --move "sorry=The author says sorry."',
        ],
        [
            *_MOVES,
            Option("--human-labels", "FILE", "the filled labelling sheet", "own.human_labels"),
        ],
    ),
    "measure": Subcommand(
        "A model labelled my texts. What may I conclude?",
        "Estimate a share or a regression from a model's labels, and correct it with\n"
        "people's. The first run writes the sheet for them to fill in.",
        [
            'measure --data a.csv --formula "kind ~ 1" --label "kind=It is kind."',
            'measure --data a.csv --formula "kind ~ age" --human-labels b.xlsx',
        ],
        [
            Option("--data", "FILE", "items, with the formula's columns", "own.measure"),
            Option(
                "--formula",
                "TEXT",
                "as in statsmodels; polite ~ 1 is a share",
                "own.measure_formula",
            ),
            Option(
                "--label",
                "NAME",
                f"a column that a model labelled{_DEFINED}; give NAME.CLASS=DEFINITION for each "
                "class, or for each end of a rating",
                "own.measure_labels",
                _definitions_by_level,
            ),
            Option("--human-labels", "FILE", "the filled labelling sheet", "own.human_labels"),
            Option("--cluster", "NAME", "a column, such as the author", "own.measure_cluster"),
            Option("--family", "NAME", "linear, or logistic", "measure.family"),
            Option("--width", "N", "the width that the next sheet should reach", "measure.width"),
            Option("--model", MODEL, "the model that labels definitions", "measure.labeller"),
        ],
    ),
    "empathy": Subcommand(
        "Can a direction that detects empathy also steer a model?",
        "Make the empathy paper's tables and figures. With a concept of your own,\n"
        "this is the same as `undertone concept`.",
        ["empathy --preset laptop --model smollm2-360m"],
        _STEERING,
    ),
}
_AS_THE_RUN = "Give the run's own arguments after it."
TOOLS = {
    "check": Subcommand(
        "say what would stop a run",
        "Say how your tables are read, and what would stop a run. It starts no job,\n"
        f"and uses no network. {_AS_THE_RUN}",
        ["check stance --data examples/stance.csv"],
        [STUDIES],
    ),
    "estimate": Subcommand(
        "say a run's time, downloads and cost",
        "Say how long a run will take, what it will download, and what its hosted\n"
        f"calls will cost. It loads no model. {_AS_THE_RUN}",
        ["estimate concept --data examples/politeness.csv", "estimate --preset laptop"],
        [STUDIES],
    ),
    "labelling_sheet": Subcommand(
        "draw a sample of posts for people to label",
        "Write a blind sample of your posts for people to label. Then give the filled\n"
        "sheet to `undertone threads` as --human-labels.",
        ['labelling_sheet threads --data posts.csv --move "sorry=Says sorry."'],
        _MOVES,
    ),
    "publish": Subcommand(
        "copy a run's report without corpus text",
        f"Copy a run's report to results/published, without any corpus text.\n{_AS_THE_RUN}",
        ["publish --preset laptop --studies stance"],
        [STUDIES],
    ),
    "compare": Subcommand(
        "say what differs between two runs",
        "Say which settings, models and answers differ between two runs.",
        ["compare sample seed1"],
        [Option("--output", "FILE", "the page to write; by default it lies beside A")],
        runs=["A", "B"],
    ),
    "tables": Subcommand(
        "list a run's tables and their columns",
        "Say what each table of a run holds, with its key and its columns. A question\n"
        "mark follows a column that may be null.",
        ["tables sample"],
        runs=["RUN"],
    ),
}
SUBCOMMANDS = QUESTIONS | TOOLS
RUN_OPTIONS = (*EVERY_RUN, STUDIES, *(o for one in QUESTIONS.values() for o in one.options))


def add_options(parser: Any, options: Iterable[Option]) -> None:
    """Add options to a parser or to one of its groups. Each is stored under its flag."""
    for flag, option in {option.flag: option for option in options}.items():
        takes = {"action": "append", "metavar": option.value} if option.value else {}
        kind = takes or {"action": "store_true"}
        parser.add_argument(flag, dest=flag, help=option.help, **kind)


def parser_of(word: str) -> ArgumentParser:
    """Make the parser that has a subcommand's options, and so its help."""
    subcommand = SUBCOMMANDS[word]
    examples = "".join(f"\n  undertone {example}" for example in subcommand.examples)
    notes = [f"for example:{examples}\n"]
    if any(option.value == MODEL for option in subcommand.options):
        notes.append(f"A {MODEL} is a name in the catalogue, a Hugging Face Hub id or a folder.")
    if word in QUESTIONS:
        notes.append("Your data runs on the preset laptop. --preset sample only tries a file.")
    command = " ".join(["undertone", word, *subcommand.runs])
    parser = _parser(command, subcommand.description, "\n".join(notes))
    for name in subcommand.runs:
        parser.add_argument(name, help="a run's folder, or its name in results/")
    if not subcommand.runs:
        add_options(parser.add_argument_group("options of every run"), EVERY_RUN)
    add_options(parser, subcommand.options)
    return parser


def top_help() -> str:
    """Return the help that lists the subcommands."""
    parser = _parser(
        "undertone [SUBCOMMAND]",
        "Undertone answers a question about text, and checks the answer against controls.\n"
        "Alone it reruns three papers on a small sample; --preset laptop reads real data.",
        "`undertone SUBCOMMAND --help` has more options. The manual is docs/README.md.",
    )
    for title, words in {"questions": QUESTIONS, "before and after a run": TOOLS}.items():
        group = parser.add_argument_group(title)
        for word, subcommand in words.items():
            group.add_argument(word, help=subcommand.summary)
    main = [option for option in EVERY_RUN if option.flag in {"--preset", "--set"}]
    add_options(parser.add_argument_group("options"), [STUDIES, *main, *ALONE])
    return parser.format_help()


def _parser(command: str, description: str, epilog: str) -> ArgumentParser:
    return ArgumentParser(
        "undertone",
        f"{command} [OPTIONS]",
        description,
        epilog,
        formatter_class=partial(RawDescriptionHelpFormatter, width=WIDTH),
        add_help=False,
    )
