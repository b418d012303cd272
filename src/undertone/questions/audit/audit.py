"""Where does my classifier fail? Read the tables, search the items, and answer for each system."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from undertone.annotation.sici.rating import RATINGS, sici, with_rater
from undertone.errors import InputError
from undertone.inputs.items.reader import ITEMS, UserTable
from undertone.inputs.items.stance import MEASURES
from undertone.inputs.tables.cells import cell_text
from undertone.inputs.tables.sources import UNLABELLED
from undertone.models.load import load_classifier, load_encoder, load_model
from undertone.progress import progress
from undertone.questions.audit import scores, slices
from undertone.questions.audit.answers import (
    Findings,
    coder_question,
    pair_questions,
    system_questions,
)
from undertone.questions.audit.difficulty import DIFFICULTY, check_rater, difficulty, slopes
from undertone.questions.audit.gold import SUSPECT_LABELS, most_doubted, suspect_labels
from undertone.questions.audit.highlights import HIGHLIGHTS, highlights
from undertone.questions.audit.question import FIRST_FINDINGS
from undertone.questions.audit.systems import coders_as_a_system, systems_of
from undertone.questions.audit.tables import AUTO, classified, has_topics, rater_for, read_tables
from undertone.report.answers import answers_in_words, answers_table
from undertone.stats.estimate import Estimate

TABLES = {
    "highlights": HIGHLIGHTS,
    "slices": slices.SLICES,
    "differences": slices.DIFFERENCES,
    "slice_items": slices.SLICE_ITEMS,
    "suspect_labels": SUSPECT_LABELS,
    "confusion": scores.CONFUSION,
    "scores": scores.SCORES,
    "errors": scores.ERRORS,
    "calibration": scores.CALIBRATION,
    "difficulty": DIFFICULTY,
    "pairs": scores.PAIRS,
}


@dataclass(frozen=True)
class Audit:
    """What `audit` found. Print it to read the first findings and the answers.

    Attributes:
        answers: A row for each question and system, with the columns of `answers.parquet`.
        highlights: The findings in words, most important first, with a row for each example.
        slices: The groups of items on which a system errs more than their gold labels explain.
            It has only those that were confirmed on items that had no part in finding them.
        differences: The slices on which one system is worse than another.
        slice_items: The ids of each slice's items.
        suspect_labels: The gold labels that the systems doubt, with the likeliest error first.
        confusion: The count for each system, gold label and predicted label.
        scores: Accuracy, macro-F1, precision and recall, overall, by gold label and by target.
        errors: Each system's ten most confident errors.
        calibration: Accuracy in ten bins of confidence, for the systems that give one.
        difficulty: How much likelier an error is for harder items, by SICI and each dimension.
        pairs: The difference in macro-F1 between each two systems.
        items: The items as they were read, with their ids.
        ratings: The rater's scores for the items with a gold label. It is empty if none ran.

    Example:
        >>> items = pd.read_csv("examples/stance.csv")
        >>> said = pd.read_csv("examples/predictions.csv")
        >>> int(ut.audit(items, said, rater=None).confusion.n.sum())
        44
    """

    answers: pd.DataFrame = field(repr=False)
    highlights: pd.DataFrame = field(repr=False)
    slices: pd.DataFrame = field(repr=False)
    differences: pd.DataFrame = field(repr=False)
    slice_items: pd.DataFrame = field(repr=False)
    suspect_labels: pd.DataFrame = field(repr=False)
    confusion: pd.DataFrame = field(repr=False)
    scores: pd.DataFrame = field(repr=False)
    errors: pd.DataFrame = field(repr=False)
    calibration: pd.DataFrame = field(repr=False)
    difficulty: pd.DataFrame = field(repr=False)
    pairs: pd.DataFrame = field(repr=False)
    items: pd.DataFrame = field(repr=False)
    ratings: pd.DataFrame = field(repr=False)

    def __str__(self) -> str:
        first = self.highlights[self.highlights["rank"] <= FIRST_FINDINGS]
        findings = (
            "\n".join(
                [
                    f"{rank}. {finding}",
                    *(f"   {r.text[:200]!r} ({r.note})" for r in rows.itertuples()),
                ]
            )
            for (rank, finding), rows in first.groupby(["rank", "finding"])
        )
        return "\n\n".join([*findings, answers_in_words(self.answers)])


def audit(
    items: UserTable,
    predictions: Any = None,
    *,
    model: Any = None,
    labels: Mapping[Any, Any] | None = None,
    encoder: Any = "minilm",
    rater: Any = AUTO,
    light: bool | None = None,
    target: str | None = None,
    ratings: UserTable | None = None,
    rater_auc: tuple[float, float, float] | None = None,
    seed: int = 0,
) -> Audit:
    """Find where classifiers fail, and which gold labels are probably wrong.

    The labels may be any, with one for each item. Each table is a data frame, or the path of a
    file that the command would take. docs/audit.md goes through an example.

    Args:
        items: A table with `text` and the gold `label`, and if you have them `text_pair`,
            `item_id`, `author`, `thread`, `target`, `sici`, and coders' labels as `label 1`,
            `label 2` and so on. Any other column may describe a slice. Items without a gold label
            are left out.
        predictions: A table with `prediction` or a probability for each label, and if you have
            them `item_id`, `system` and `confidence`. Or a list of labels, the output of a
            transformers pipeline, or a dictionary with any of these for each system. Without ids,
            each system needs one for every item, in the items' order. A missing label is wrong.
            With None and no `model`, they are columns of `items`.
        model: A text classifier to run on the items: a Hub id, a folder, or a list of such.
        labels: The gold label that each of a system's labels means, where their names differ, as
            in {"LABEL_1": "hate"}.
        encoder: The sentence encoder whose embeddings are clustered into topics. None leaves
            those out, and saves about two minutes for 10,000 short texts on a laptop.
        rater: The model that rates the items' SICI, as for `sici`, unless they have one. "auto" is
            that function's default if the labels are those of stance and have a target, and else
            None, with which the question about SICI is not asked.
        light: Whether the light rater helps it, as for `sici`.
        target: The one target of all items, if they have no column for it. Only a rater needs it.
        ratings: People's scores for some items: `item_id`, and any of SICI's dimensions, from 0 to
            4. They check the rater, without which the answer about SICI cannot be no.
        rater_auc: In place of `ratings`, the result of a check of the rater that was made
            elsewhere: its AUC, and the two ends of that AUC's 95% interval.
        seed: Halves the items, starts the clustering, and resamples the check by `ratings`.

    Returns:
        The answers, and the tables behind them. Warnings say what was left out, merged or assumed.

    Raises:
        InputError: A table cannot be read, or can be read in two ways, or a system's labels are in
            doubt, or no prediction is for an item with a gold label. No model has run by then.

    Example:
        >>> items = pd.read_csv("examples/reviews.csv")  # with the column `prediction`
        >>> ut.audit(items, encoder=None).slices.slice.tolist()[:1]
        ["the text has 'not'"]
    """
    auc = None if rater_auc is None else _checked_auc(rater_auc, ratings)
    models = [] if model is None else model if isinstance(model, list | tuple) else [model]
    stated = _checked_labels(labels)
    tables = read_tables(items, predictions, ratings, target, stated, bool(models))
    rater = rater_for(tables, rater)
    said = [tables.predictions, *(classified(tables, load_classifier(m), stated) for m in models)]
    scored, rated = tables.scored, pd.DataFrame(columns=list(RATINGS.columns))
    if rater is not None:
        rated = rate(scored, rater, light)
        scored = scored.join(rated[list(MEASURES)])
    vectors = _embedded(scored, load_encoder(encoder)) if encoder and has_topics(scored) else None
    auc = auc or check_rater(scored, tables.ratings, seed)
    usable = tables.every.loc[tables.every.usable, list(ITEMS.columns)].reset_index(drop=True)
    study = "stance" if tables.is_stance else "audit"
    return Audit(
        **_analysed(study, scored, pd.concat(said), vectors, auc, seed),
        items=usable,
        ratings=usable[["item_id"]].merge(rated),
    )


def rate(items: pd.DataFrame, rater: Any, light: bool | None) -> pd.DataFrame:
    """Have the rater score the items, and give their rows of `RATINGS`, under the same index."""
    model = load_model(rater)
    return with_rater(sici(items[["item_id", "text", "target"]], model, light=light), model, light)


def _embedded(items: pd.DataFrame, encoder: Any) -> np.ndarray:
    codes, texts = pd.factorize(items.text)
    return np.asarray(encoder.embed(texts)[codes])


def _analysed(
    study: str,
    items: pd.DataFrame,
    predictions: pd.DataFrame,
    vectors: np.ndarray | None,
    rater_auc: Estimate,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """Make `answers` and the `TABLES`."""
    systems = systems_of(items, predictions)
    slicer = slices.Slicer.of(items, systems[0].items, vectors, seed)
    failures = [
        each
        for one in progress(systems, "finding slices", "system")
        for each in slicer.failures(one)
    ]
    differences, pairs = list(slicer.differences(systems)), list(scores.compare(systems))
    if "text_pair" in items:  # from here on, a text is only shown
        items = items.assign(text=items.text + " | " + items.text_pair)
    suspects, rises = suspect_labels(systems, items), list(map(slopes, systems))
    doubted = most_doubted(systems, suspects)
    found = Findings(scores.scores(systems), doubted, slicer, failures, rater_auc)
    questions = [
        question
        for system, own in zip(systems, rises, strict=True)
        for question in system_questions(system, found, own)
    ]
    if "sici" in items and (coders := coders_as_a_system(systems[0])):
        questions.append(coder_question(coders, slopes(coders), rater_auc))
    return {
        "answers": answers_table(study, [*questions, *pair_questions(pairs, systems)]),
        "highlights": highlights(systems, [*failures, *differences], doubted, items),
        "slices": slices.tabulate(failures, slices.SLICES, items),
        "differences": slices.tabulate(differences, slices.DIFFERENCES, items),
        "slice_items": slices.slice_items([*failures, *differences], items),
        "suspect_labels": suspects.reset_index(drop=True),
        "confusion": scores.confusion(systems),
        "scores": found.scores,
        "errors": scores.worst_errors(systems, items),
        "calibration": scores.calibration(systems),
        "difficulty": difficulty(systems, rises),
        "pairs": scores.pairs(pairs),
    }


def _checked_labels(labels: object) -> dict[str, str]:
    if not isinstance(labels, Mapping | None):
        raise InputError("`labels` must be a dictionary, such as {'LABEL_1': 'hate'}.")
    return {cell_text(word): cell_text(to) or UNLABELLED for word, to in (labels or {}).items()}


def _checked_auc(auc: object, ratings: UserTable | None) -> Estimate:
    if ratings is not None:
        raise InputError("`ratings` and `rater_auc` both check the rater. Give one of them.")
    values = list(auc) if isinstance(auc, Iterable) else []
    # NaN passes, as the result of a check that had too few items.
    are_shares = (isinstance(v, Real) and not (v < 0 or float(v) > 1) for v in values)
    if len(values) != 3 or not all(are_shares):
        raise InputError(f"`rater_auc` must be three numbers from 0 to 1, and is {auc!r}.")
    return Estimate(*values)
