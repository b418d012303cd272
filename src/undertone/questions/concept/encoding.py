"""Does the model encode the concept? A probe with its shuffled-label null gives the answer."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from undertone.inputs.texts.ab_questions import spelt_out
from undertone.questions.concept.candidates import Activations
from undertone.questions.concept.texts import FEWEST_PER_CLASS, Kind, training_texts
from undertone.report.answers import Question
from undertone.report.findings import change, number
from undertone.report.verdict import Control, Evidence
from undertone.schema import ESTIMATE, INTEGER, NUMBER, TEXT, Table
from undertone.stats.bootstrap import Bootstrap
from undertone.stats.estimate import UNKNOWN, Estimate
from undertone.steering.activations import concept_activations
from undertone.steering.probes import ProbeData, surface_features
from undertone.steering.probing import probe_layers

if TYPE_CHECKING:
    from undertone.models.local.decoder import Decoder

FOLDS = FEWEST_PER_CLASS // 2
MAIN, SECOND = "main", "second"  # the probes
OPTIONS = "option"  # the second probe of A/B questions reads the words of each
D_MARGIN = 0.5  # a medium effect

ENCODING = Table(
    "Cohen's d between a probe's held-out scores of the high and the low texts, at a layer chosen "
    "without them. The main probe regresses out their length. If it finds nothing, a second one "
    "does not, and reads them in another way. There is no row if no probe could be fitted.",
    key=("probe",),
    columns={"probe": TEXT, "read_as": TEXT, "n": INTEGER, **ESTIMATE, "null": NUMBER},
)


def read_options(decoder: "Decoder", texts: pd.DataFrame) -> Activations:
    """Record the activations of the options' words, if the texts are A/B questions with some."""
    training = training_texts(texts)
    if texts.kind.iloc[0] != Kind.CHOICES or (words := spelt_out(training)).isna().any():
        return {}
    return {OPTIONS: concept_activations(decoder, training.assign(context="", text=words))}


def encoding(activations: Activations, shuffles: int, bootstrap: Bootstrap) -> pd.DataFrame:
    """Probe the training texts in the first way of reading, with their length regressed out.

    If that finds nothing, a second probe takes the last way of reading, and leaves length in. Too
    few texts are not probed, and nor is a description: its two classes differ in the words of their
    system prompts, which a probe would find in any model.
    """
    ways, rows = list(activations), []
    for probe, way in ((MAIN, ways[0]), (SECOND, ways[-1])):
        texts, recorded = activations[way]
        high = texts.high.to_numpy(bool)
        too_few = np.bincount(high, minlength=2).min() < FEWEST_PER_CLASS
        # Letters alone have no second way of reading.
        if texts.kind.iloc[0] == Kind.DESCRIPTION or too_few or (probe, way) == (SECOND, "letter"):
            break
        surface = surface_features(texts.text, None, control_length=probe == MAIN)
        pairs = texts.pair.to_numpy() if "pair" in texts else None
        data = ProbeData(recorded, surface, high, FOLDS, pairs)
        result = probe_layers(data, shuffles, bootstrap.rng)
        found = result.decodability(bootstrap)
        rows.append((probe, way, len(high), *found, result.null))
        if found.ci_low > 0:
            break
    return pd.DataFrame(rows, columns=list(ENCODING.columns))


def is_encoded(
    concept: str, model: str, kind: str, probes: pd.DataFrame, classes_differ: bool
) -> Question:
    """Answer from the `probes`. A no needs `classes_differ`: that the judge told them apart."""
    text, name = f"Does the model encode {concept}?", "concept_encoded"
    if probes.empty:
        why = (
            "A description gives no texts to probe. Give labelled texts or pairs to find out."
            if kind == Kind.DESCRIPTION
            else f"A probe needs {FEWEST_PER_CLASS} training texts of each class. Give more."
        )
        evidence = Evidence(name, model, *UNKNOWN, 0, D_MARGIN, invalid_reason=why)
        return Question(text, evidence, 0, "texts")
    row, *second = probes.itertuples()
    what = "matching and other answers at their letter"
    what = what if kind == Kind.CHOICES else "high and low texts beyond their length"
    finding = (
        f"A probe separates held-out {what} by a Cohen's d of {change(row)}, where "
        f"shuffled labels reach {number(row.null)}."
    )
    doubt = _doubt(second, classes_differ)
    fine = Control.FAILED if doubt else Control.PASSED
    evidence = Evidence(name, model, *Estimate.of(row), 0, D_MARGIN, fine=fine)
    return Question(text, evidence, row.n, "texts", finding, fine_remedy=doubt)


def _doubt(second: Sequence[Any], classes_differ: bool) -> str:
    """Say why a probe that found nothing does not show that nothing is there, if it doesn't."""
    if not second:
        return "No second probe could confirm it. Give the concept as pairs of short texts."
    if not (row := second[0]).ci_high < D_MARGIN:
        if row.read_as == OPTIONS:
            return (
                f"But the options' own words give {change(row)}, so the model may "
                "not carry the concept to its letter. Give the options as pairs of texts."
            )
        return (
            f"But read as a {row.read_as}, with their length left in, they give "
            f"{change(row)}. Give more texts, of like length in both classes."
        )
    if not classes_differ:
        return "But the judge cannot tell the two classes apart either. Check the labels."
    return ""
