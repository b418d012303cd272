"""Labels many texts faster: a small model, the student, learns a large one's labels.

The large model, the teacher, labels a random sample, on most of which the student is fine-tuned.
The rest of the sample is the control. It shows how sure the student must be for its label to stand,
and the teacher gets all other texts. So a student that learns nothing costs only time.
"""

import logging
import math
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from undertone.models.calls import as_part_of
from undertone.models.catalogue import Model
from undertone.models.dry_run import DryRunModels
from undertone.models.interface import LanguageModel
from undertone.status import Status

log = logging.getLogger(__name__)

# Gives each text its `value`, `confidence`, `status` and `labeller`, under the texts' index.
Teacher = Callable[[pd.Series], pd.DataFrame]

FEWEST_TEXTS = 30_000  # distinct ones, under which a student saves little
TRAINING_TEXTS, CONTROL_TEXTS, EPOCHS = 3000, 2000, 2
# The labels that are not the teacher's, as a share of the rarer class and of the student's labels.
MOST_CHANGED, MOST_OF_ITS_OWN = 0.2, 0.1
MOST_COPIES = 5  # the control counts a text once, so one that comes oftener is the teacher's
SUREST = 1e-7  # a probability is kept this far from 0 and 1, to have log-odds
USUAL_SHARE = 0.2  # of the texts, which the student passes on


def is_worth_it(teacher: Model, texts: pd.Series) -> bool:
    """Say whether a student helps. A hosted model is paid for its own labels, and gets none."""
    return teacher.host is None and texts.nunique() >= FEWEST_TEXTS


def label_with_student(
    student: Model, model: LanguageModel, teachers: Mapping[str, Teacher], texts: pd.Series
) -> dict[str, pd.DataFrame]:
    """Give each text each yes-or-no label, as its teacher would or nearly so.

    Args:
        student: The encoder to fine-tune.
        model: The local model behind the teachers.
        teachers: For each label's name, how that model gives it.
        texts: The texts, under a distinct index. Their order changes no label.
    """
    from undertone.annotation.distillation import Regressor  # torch is slow to import

    regressor = Regressor(student, len(teachers))
    distinct = texts.drop_duplicates().sort_values()
    distinct = distinct.set_axis(distinct).sample(frac=1, random_state=0)
    # Only the teacher can say that a text is too long for it, or in a script that it lacks.
    plain = distinct[regressor.can_read(distinct, getattr(model, "tokenizer", None))]
    plain = plain[texts.value_counts()[plain] <= MOST_COPIES]
    sample = plain[: TRAINING_TEXTS + CONTROL_TEXTS]
    taught = {name: teacher(sample) for name, teacher in teachers.items()}
    log_odds = pd.DataFrame(
        {name: logit(rows.confidence.clip(SUREST, 1 - SUREST)) for name, rows in taught.items()}
    )
    training, control = log_odds[:TRAINING_TEXTS].dropna(), log_odds[TRAINING_TEXTS:].dropna()
    guesses = pd.DataFrame(columns=log_odds.columns, dtype=float)
    if len(training) and len(control):
        regressor.fit(training, EPOCHS)
        guesses = regressor.predict(plain[TRAINING_TEXTS:])

    found = {}
    for name, teacher in teachers.items():
        least = least_margin(guesses[name].reindex(control.index), control[name])
        sure = guesses[name][guesses[name].abs() > least].drop(sample.index, errors="ignore")
        own = pd.DataFrame({"value": (sure > 0).astype(float), "confidence": expit(sure)})
        own = own.assign(status=Status.OK.value, labeller=student.name)
        with as_part_of(len(distinct)):
            passed = teacher(distinct.drop([*sample.index, *sure.index]))
        found[name] = pd.concat([taught[name], own, passed]).loc[texts].set_axis(texts.index)
        log.warning(_describe(name, student.name, model.spec.name, found[name].labeller))
    return found


def least_margin(student: pd.Series, teacher: pd.Series) -> float:
    """Find how far from 0 the student's log-odds must lie for its label to stand.

    Both hold the log-odds of a random sample that the student was not trained on. Beyond the
    margin, the labels that differ must stay within both limits. One more is counted than was seen,
    as in conformal risk control, so that this is to be expected of other texts too. The margin is
    infinite if none will do, as when a class is too rare to show it.
    """
    margins = student.abs().sort_values(ascending=False, kind="stable")
    is_yes = teacher[margins.index] > 0
    changed = 1 + ((student[margins.index] > 0) != is_yes).cumsum().to_numpy()
    rarer, kept = min(is_yes.sum(), (~is_yes).sum()), np.arange(1, len(margins) + 1)
    passes = (changed <= MOST_CHANGED * rarer) & (changed <= MOST_OF_ITS_OWN * kept)
    return float(np.append(margins, 0)[kept[passes].max()]) if passes.any() else math.inf


def _describe(name: str, student: str, teacher: str, labellers: pd.Series) -> str:
    if not (count := int((labellers == student).sum())):
        return f"The student {student} failed its control for '{name}', so {teacher} labelled all."
    return (
        f"A student, {student}, learnt '{name}' from {teacher} and gave {count:,} of "
        f"{len(labellers):,} labels. Set `student` to None, or own.student to null, to do without."
    )


def in_methods(labels: pd.DataFrame, teacher: str) -> str:
    """Say for a paper what a student did, if anything, from the labels' column `labeller`."""
    by_student = labels.labeller[labels.labeller != teacher].dropna()
    if by_student.empty:
        return ""
    return (
        f"Of these labels, {len(by_student) / labels.labeller.count():.0%} came from "
        f"{by_student.iloc[0]}, fine-tuned on that model's log-odds for {TRAINING_TEXTS:,} texts. "
        f"It passed its least certain texts on to that model, so that on {CONTROL_TEXTS:,} "
        f"held-out texts the labels that differed were under {MOST_OF_ITS_OWN:.0%} of its own, and "
        f"under {MOST_CHANGED:.0%} of the rarer class."
    )


def for_the_estimate(
    models: DryRunModels,
    student: str | None,
    teacher: Model,
    rows: pd.DataFrame,
    definitions: Mapping[str, object],
) -> pd.DataFrame:
    """Count a student's work, and return about as many of the rows as its teacher would label."""
    is_yes_or_no = all(isinstance(each, str) for each in definitions.values())
    if not (student and is_yes_or_no and is_worth_it(teacher, rows.text)):
        return rows
    distinct = rows.drop_duplicates("text").sample(frac=1, random_state=0)
    models[student].read(distinct.text.dropna())
    models[student].read(distinct.text.dropna()[:TRAINING_TEXTS], 3 * EPOCHS)
    return distinct[: TRAINING_TEXTS + CONTROL_TEXTS + round(USUAL_SHARE * len(distinct))]
