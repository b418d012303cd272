"""Reads the user's own concept: its texts, its prompts, and the pairs that check a judge of it."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from undertone.errors import InputError
from undertone.inputs.settings import OwnSettings
from undertone.inputs.tables.files import read_own
from undertone.inputs.tables.given import GivenFile
from undertone.inputs.tables.sources import OwnFile
from undertone.inputs.texts.ab_questions import are_questions, in_turns
from undertone.inputs.texts.reader import (
    LABELLED_COLUMNS,
    MAX_ROWS,
    PAIR_COLUMNS,
    PROMPT_COLUMNS,
    check_label,
    concept_texts,
    paired_texts,
    shares_a_text,
)
from undertone.papers.empathy.facets import FACETS, PLAIN
from undertone.papers.empathy.pairs import COLUMNS as CONTROL_PAIR_COLUMNS
from undertone.papers.empathy.pairs import MAX_LENGTH_RATIO
from undertone.papers.empathy.tables import GENERATIONS
from undertone.questions.concept.inputs import (
    FEWEST_PER_CLASS,
    FEWEST_TO_SPLIT,
    TOO_FEW_TO_SPLIT,
    everyday_prompts,
)
from undertone.report.counts import tally
from undertone.steering.direction import Direction

MAX_PROMPTS = 500
EVERYDAY = 30  # the most everyday messages that the paper's protocol is run on
# A facet becomes a column beside the replies' own, and a direction beside the random ones.
TAKEN = {*FACETS, *GENERATIONS.columns, "none", "random", "distance", "score"}


def facet_name(given: str) -> str:
    """Turn the user's name for their concept into a facet's name.

    Args:
        given: The setting, or the file's name.

    Returns:
        It in lower case, with spaces for underscores and slashes. It then cannot equal the name of
        another arm or a random direction, or split a reply's id.

    Raises:
        InputError: The study's tables already use that name.
    """
    name = " ".join(re.split(r"[\s_/]+", given.strip().casefold()))
    if name in TAKEN:
        raise InputError(f"A concept cannot be called '{name}'. Set another own.concept_name.")
    return name


@dataclass(frozen=True)
class Concept:
    """The user's labelled texts, or their pairs.

    Attributes:
        name: What the tables call the concept, as their one facet.
        texts: The columns `context`, `text` and `high`, which is null for a text that is unused.
            Pairs also have `pair`.
    """

    name: str
    texts: pd.DataFrame

    @classmethod
    def read(cls, file: OwnFile, name: str, least_per_level: int) -> "Concept":
        """Read a concept's file.

        Args:
            file: The table `own.concept`.
            name: From `facet_name`.
            least_per_level: The fewest distinct texts that each class may have.

        Returns:
            The concept.

        Raises:
            InputError: The file cannot be read, or a class is too small.
        """
        table = read_own(file, [LABELLED_COLUMNS, PAIR_COLUMNS], MAX_ROWS)
        check_label(table, GivenFile(file, MAX_ROWS), name)
        texts = concept_texts(table)
        if (rarer := min(texts.high.sum(), (~texts.high).sum())) < least_per_level:
            table.refuse(
                f"it has {rarer} distinct texts at its rarer end, and a probe needs "
                f"{least_per_level}. Add texts, or give only the concept's name and description."
            )
        file.note(f"It has {texts.high.sum():,} high texts and {(~texts.high).sum():,} low ones.")
        return cls(name, texts)

    def items(self, per_level: int, rng: np.random.Generator) -> pd.DataFrame:
        """Return as many high as low `ITEMS`, at most `per_level` of each, drawn by `rng`."""
        pool = self._shuffled(rng)
        drawn = pool.groupby("high").head(min(per_level, pool.high.value_counts().min()))
        named = drawn.rename(columns={"context": "seeker_post", "text": "response"})
        return named.reset_index(names="item_id").assign(facet=self.name, frame=PLAIN)

    def pairs(self, most: int, written: OwnFile | None, rng: np.random.Generator) -> pd.DataFrame:
        """Make the pairs for a judge's positive controls.

        Args:
            most: The most pairs in each of the coarse and the matched control.
            written: The table `own.concept_pairs`, if there is one.
            rng: Draws the pairs.

        Returns:
            The rows of `PAIRS`. The coarse control pairs the texts at random, the matched one pairs
            texts of similar length, and the fine one has the user's own pairs.
        """
        pool = self._shuffled(rng).assign(words=lambda rows: rows.text.str.split().str.len())
        highs, lows = pool[pool.high], pool[~pool.high]
        by_control = {
            "coarse": list(zip(highs.index, lows.index, strict=False))[:most],
            "matched": _of_like_length(highs.words, lows.words, most),
        }
        rows = [
            (control, self.name, number, high, pool.context[row], pool.text[row])
            for control, pairs in by_control.items()
            for number, pair in enumerate(pairs)
            for high, row in zip((True, False), pair, strict=True)
        ]
        if written:
            given = _read_pairs(written)
            rows += [
                ("fine", self.name, r.pair, r.high, r.context, r.text) for r in given.itertuples()
            ]
        return pd.DataFrame(rows, columns=CONTROL_PAIR_COLUMNS)

    def counts(self, items: pd.DataFrame) -> pd.DataFrame:
        """Return the rows of `COUNTS` that say how many texts were left out, and are in `items`."""
        unused, used = self.texts.high.isna(), self.texts.index.to_series().isin(items.item_id)
        return tally(
            {
                "texts left out as unlabelled, of a middle level or repeated": unused,
                "texts that the probe is fitted on": used,
            }
        )

    def _shuffled(self, rng: np.random.Generator) -> pd.DataFrame:
        return (
            self.texts.dropna(subset="high").astype({"high": bool}).sample(frac=1, random_state=rng)
        )


def read_prompts(file: OwnFile | None, count: int) -> pd.DataFrame:
    """Return `PROMPTS`: the distinct ones in `file`, or without one `count` everyday ones."""
    if file:
        table = read_own(file, PROMPT_COLUMNS, MAX_PROMPTS).without_broken_texts("text")
        given = table.text("text")
        table.note_rows(given.duplicated(), "Prompts dropped as repeated")
        texts = sorted(given.unique())
    else:
        texts = everyday_prompts()[: min(count, EVERYDAY)]
    ids = [f"prompt-{number + 1}" for number in range(len(texts))]
    return pd.DataFrame({"prompt_id": ids, "emotional": None, "text": texts, "frame": PLAIN})


def read_inputs(
    own: OwnSettings,
) -> tuple[pd.DataFrame | None, pd.DataFrame | None, list[str] | None]:
    """Read the tables that the search for a vector starts from.

    Args:
        own: The setting `own`.

    Returns:
        The training texts, the pairs for the judge's fine control, and the prompts. Each is None if
        it is not given. Without `own.concept`, the pairs are the training texts.
    """
    return _inputs(own.file("concept"), own.file("concept_pairs"), own.file("concept_prompts"))


def describe_files(own: OwnSettings, least_per_level: int | None) -> list[str]:
    """Read and check the concept's files as a run does.

    Args:
        own: The setting `own`.
        least_per_level: The fewest distinct texts of each class for the paper's protocol, or None
            if the run does not follow it.

    Returns:
        Sentences on how each file was read.
    """
    files = own.file("concept"), own.file("concept_pairs"), own.file("concept_prompts")
    if least_per_level:
        facet_name(own.name_of_concept())
    _inputs(*files, max(FEWEST_PER_CLASS, least_per_level or 0))
    notes = [note for file in files if file for note in file.notes]
    if path := own.concept_vector:
        direction = Direction.load(path)
        if 0 in {direction.layer, *direction.further}:
            raise InputError(
                f"{path} steers layer 0, which llama.cpp cannot, so a run could not export it. "
                "Test it with ut.tune_steering, or fit it at a later layer."
            )
        layers = ", ".join(map(str, sorted([direction.layer, *direction.further])))
        notes.append(
            f"{path.name}: It has width {len(direction.vector):,}, and steers layer {layers}."
        )
    return notes


def _inputs(
    concept: OwnFile | None,
    pairs: OwnFile | None,
    prompts: OwnFile | None,
    least: int = FEWEST_PER_CLASS,
) -> tuple[pd.DataFrame | None, pd.DataFrame | None, list[str] | None]:
    texts = messages = None
    if training := concept or pairs:
        texts = Concept.read(training, "", least).texts.dropna(subset="high").astype({"high": bool})
        if "pair" in texts:
            _note_unused_pairs(training, texts)
    fine_pairs = _read_pairs(pairs) if concept and pairs else None
    if prompts and len(messages := list(read_prompts(prompts, 0).text)) < FEWEST_TO_SPLIT:
        prompts.note(TOO_FEW_TO_SPLIT)
    return texts, fine_pairs, messages


def _note_unused_pairs(file: OwnFile, texts: pd.DataFrame) -> None:
    """Say before the run what the search will leave out, as it would only reach a job's log."""
    kept = texts[~shares_a_text(texts)]
    if shared := (len(texts) - len(kept)) // 2:
        file.note(f"Pairs that the search leaves out, as they repeat a text: {shared:,}.")
    if are_questions(kept) and (surplus := (len(kept) - len(in_turns(kept))) // 2):
        file.note(f"Questions that the search leaves out, to balance the letters: {surplus:,}.")


def _read_pairs(file: OwnFile) -> pd.DataFrame:
    return paired_texts(read_own(file, PAIR_COLUMNS, MAX_PROMPTS))


def _of_like_length(highs: pd.Series, lows: pd.Series, most: int) -> list[tuple[int, int]]:
    """Give each high text the unused low one nearest in length, if that is near enough."""
    pairs: list[tuple[int, int]] = []
    for row, words in highs.items():
        if len(pairs) == most or lows.empty:
            break
        if (gaps := np.log(lows / words).abs()).min() <= np.log(MAX_LENGTH_RATIO):
            pairs.append((row, gaps.idxmin()))
            lows = lows.drop(gaps.idxmin())
    return pairs
