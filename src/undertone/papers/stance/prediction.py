"""Zero-shot stance prediction, and the calibration of a predictor's labels.

On 500 of SemEval's training tweets, where the majority class has an accuracy of 0.48:

                                                            macro-F1  accuracy
    deberta-v3-base-nli                                     0.68      0.70
    the same, with `LOG_ODDS_OF_NONE` at −3                 0.66      0.67
    the same, calibrated                                    0.64      0.65
    flan-t5-large                                           0.49      0.57
    the same, calibrated                                    0.52      0.53
    the two, stacked by cross-validated logistic regression 0.66      0.68

Calibration spreads the answers over the labels, which lowers accuracy where one gold label is far
more frequent than the others. So the ledger judges a predictor by its macro-F1.
"""

from collections.abc import Sequence

import pandas as pd
from scipy.special import softmax

from undertone.annotation.label_bias import calibrated, log_probabilities
from undertone.annotation.rating import fill
from undertone.errors import InputError
from undertone.models.interface import Choice, LanguageModel, Prompt
from undertone.papers.stance.settings import NO_LOG_PROBABILITIES
from undertone.resources import load_prompts
from undertone.schema import FLAG, INTEGER, TEXT, Nullable, Table
from undertone.status import Status

BASELINE = "zero_shot"
STANCES = ("favor", "against")
MIN_TO_CALIBRATE = 10  # items of a corpus. With fewer, their own stances would pass for a bias
# An entailment model says 'none' unless a stance has higher log-odds. Chosen on SemEval's training
# tweets, where it did better than a hypothesis for 'none', and saves a third of the calls.
LOG_ODDS_OF_NONE = -4.0
PREDICTIONS = Table(
    "Each model's stance for each item. An unreadable reply is null, never 'none'. cut_notes "
    "counts the method's notes that reached their cap, and were used as far as they went.",
    key=("item_id", "model", "method"),
    columns={
        **dict.fromkeys(["item_id", "model", "method", "family"], TEXT),
        "label": Nullable(TEXT),
        "status": TEXT,
        "cut_notes": INTEGER,
        "cross_corpus": FLAG,
    },
)


def zero_shot(
    model: LanguageModel, items: pd.DataFrame, bias: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Have a model predict each item's stance, calibrated by its `label_bias` if that is given."""
    bias = None if bias is None else bias.loc[items.item_id]
    labels = choose_stance(model, plain_prompts(items), bias)
    answers = pd.DataFrame(labels, columns=["label", "status"])
    answers = answers.assign(item_id=items.item_id.to_numpy(), model=model.spec.name)
    return as_baseline(answers, "baseline")


def as_baseline(answers: pd.DataFrame, family: str) -> pd.DataFrame:
    """Make rows of `PREDICTIONS` from labels that were given without any of the methods."""
    return answers.assign(method=BASELINE, family=family, cut_notes=0, cross_corpus=False)


def plain_prompts(items: pd.DataFrame) -> list[Prompt]:
    """Write each item's zero-shot prompt, which shows only the target and the text."""
    wording = load_prompts("papers/stance/prompts/zero_shot.yaml")
    shown = items[["target", "text"]].to_dict("records")
    return fill(wording["template"], shown, "{text}", [wording["hypotheses"][s] for s in STANCES])


def answer_words() -> dict[str, str]:
    """Map each label to the word that stands for it in a model's reply."""
    return dict(load_prompts("papers/stance/prompts/zero_shot.yaml")["answers"])


def label_bias(model: LanguageModel, items: pd.DataFrame) -> pd.DataFrame:
    """Estimate how far a model leans to each label, for batch calibration. No gold label is read.

    Each item_id gets each label's mean log-probability under the zero-shot prompt, over the items
    of its corpus.
    """
    choices = _choices(model, plain_prompts(items))
    read = [choice for choice in choices if not choice.is_null]
    if read and not any(choice.probabilities for choice in read):
        raise InputError(NO_LOG_PROBABILITIES.format(model.spec.name))
    by_corpus = _log_probabilities(choices).set_axis(items.item_id).groupby(items.corpus.array)
    if (least := by_corpus.count().min(axis=None)) < MIN_TO_CALIBRATE:
        raise InputError(
            f"Calibrating the labels of '{model.spec.name}' takes its answers to "
            f"{MIN_TO_CALIBRATE} items of each corpus, and one has {least}. Add items, or turn "
            "calibration off: 'stance={calibrate_labels_of: []}'."
        )
    return by_corpus.transform("mean")


def choose_stance(
    model: LanguageModel, prompts: Sequence[Prompt], bias: pd.DataFrame | None = None
) -> list[tuple[str | None, Status]]:
    """Have a model pick a label for each prompt, and give it, or None, with its status.

    `bias` has a row of `label_bias` for each prompt, which is subtracted from the log-
    probabilities. An answer that comes without any is then unreadable.
    """
    labels = {word: label for label, word in answer_words().items()}
    choices = _choices(model, prompts)
    if bias is None:
        return [(None if c.option is None else labels[c.option], c.status) for c in choices]
    best = calibrated(_log_probabilities(choices), bias.reset_index(drop=True))
    return [
        (label, c.status if label or c.is_null else Status.UNREADABLE)
        for label, c in zip(best, choices, strict=True)
    ]


def _choices(model: LanguageModel, prompts: Sequence[Prompt]) -> list[Choice]:
    """Have a model choose among the three labels' words. An entailment model judges two of them."""
    words = answer_words()
    if not model.spec.entailment:
        return model.choose(prompts, list(words.values()))
    choices = model.choose(prompts, [words[stance] for stance in STANCES])
    return [_or_none(choice, words["none"]) for choice in choices]


def _or_none(choice: Choice, none: str) -> Choice:
    if choice.log_odds is None:
        return choice
    scores = {**choice.log_odds, none: LOG_ODDS_OF_NONE}
    shares = dict(zip(scores, softmax(list(scores.values())).tolist(), strict=True))
    return Choice(max(scores, key=scores.__getitem__), shares, choice.status)


def _log_probabilities(choices: Sequence[Choice]) -> pd.DataFrame:
    words = answer_words()
    return log_probabilities(choices, list(words.values())).set_axis(list(words), axis="columns")
