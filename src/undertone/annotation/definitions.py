"""Labels texts with a language model: by a user's one-line definitions, or by any question."""

import logging
import math
import re
from collections.abc import Mapping, Sequence
from functools import partial
from string import ascii_uppercase
from typing import Any

import pandas as pd

from undertone.annotation.rating import Rubric, field_values, fill, rate
from undertone.annotation.student import is_worth_it, label_with_student
from undertone.errors import InputError
from undertone.inputs.tables.frames import read_frame
from undertone.inputs.tables.table import DELETED, MAX_CHARACTERS, TEXT
from undertone.inputs.tables.values import CONFIDENCE, LABELLER, STATUS
from undertone.models.interface import Choice, LanguageModel
from undertone.models.load import encoder_entry, load_model
from undertone.resources import load_prompts
from undertone.status import Status

log = logging.getLogger(__name__)

YES, NO = "yes", "no"
MAX_ROWS = 2_000_000
Definition = str | Mapping[str, str] | Mapping[int, str]  # of a yes, of classes, or of a rating
_QUESTION = re.compile(
    r"(is|was|does|did|has|can|could|would) "
    r"((?:the|this) (?:author|writer|speaker|user|post|text|tweet|reply|message|comment)"
    r"|it|this(?= an? )) (\w[^.?]*)\?",
    re.IGNORECASE,
)
# With a capital, a word in -s may be a sentence's subject, unless an object follows it.
_VERB = r"[a-z]+(?<![su])s(?! (?:are|of|who)\b)|[A-Z][a-z]+s(?= (?:for|an?|the|someone|with)\b)"
_PREDICATE = re.compile(rf"(?![Tt]his |[Aa]s |his |its )(?:{_VERB})(?: [^.?]+)?\.?")
_COMPLEMENT = re.compile(r"an? [^.?]+|[a-z-]+")


def annotate(
    posts: pd.DataFrame,
    definitions: Mapping[str, Definition],
    model: Any = "deberta-v3-base-nli",
    *,
    context: str | None = None,
    max_characters: int = MAX_CHARACTERS,
    student: Any = "minilm",
) -> pd.DataFrame:
    """Label each post by one-line definitions: yes or no, with a class, or with a rating.

    Nothing checks these labels. A small model is often wrong, and wrong labels bias an
    estimate. To correct it, give `measure` or `effects` a few hundred labels by people.

    Args:
        posts: A data frame with the column `text`, or one of its other names in docs/own-data.md.
            It is not modified.
        definitions: For each label's name, a statement that is true of the posts that have it.
            For an entailment model, a question or a phrase such as "asks for help" is made one.
            For classes, give a dictionary with a statement for each. For a rating, give one with
            statements for its lowest and highest level, as in {1: "...", 5: "..."}, from 0 to 9.
        model: A local or hosted model: a catalogue name, a Hub id, a folder, or a loaded model.
            The default reads English, and "multilingual-nli" about a hundred languages.
        context: A column of `posts` that holds the post which each one answers. The model is then
            shown that too, which helps a capable model and confuses a small one.
        max_characters: A longer text gets no label, and a warning counts those.
        student: A small encoder that learns a local model's yes-or-no labels and gives most of
            them, if there are 30,000 distinct texts or more and no `context`. It passes on those
            that it is unsure of, as docs/models.md explains. With None, `model` labels every text.

    Returns:
        A copy of `posts` with four more columns for each definition. `<name>` is true or false, a
        class, or a rating. `<name>_confidence` is the model's probability of yes or of that class,
        which is not calibrated, and is null for a rating. Both are null where `<name>_status` is
        not "ok", as for a post without text, or one that is mostly not in the model's vocabulary.
        A warning counts those. `<name>_labeller` names the model that was asked.

    Raises:
        InputError: `posts` has no text or would lose a column, or a definition is no sentence. All
            this is checked before the model is loaded.

    Example:
        >>> posts = pd.DataFrame({"text": ["I am so sorry, my mistake.", "The bridge is shut."]})
        >>> labelled = ut.annotate(posts, {"apology": "The author says sorry."})
        >>> labelled.apology.tolist()
        [True, False]
    """
    table = read_frame(posts, "posts", {"text": TEXT}, MAX_ROWS)
    texts = table.text("text", may_be_empty=True, most=max_characters)
    check_definitions(definitions)
    names = (name + end for name in definitions for end in ("", CONFIDENCE, STATUS, LABELLER))
    if taken := [name for name in names if name in posts.columns]:
        raise InputError(
            f"`posts` has {', '.join(taken)} among its columns, which the result would overwrite. "
            "Rename or drop yours, or give the label another name."
        )
    if context is not None and context not in posts.columns:
        raise InputError(f"`posts` has no column {context!r}. Name one as `context`, or give None.")
    parents = None if context is None else posts[context].fillna("").set_axis(texts.index)
    small = None if student is None else encoder_entry(student, "student")
    loaded, added, taught = load_model(model), {}, {}
    teachers = {
        name: partial(label_by_definition, loaded, definition)
        for name, definition in definitions.items()
        if isinstance(definition, str)
    }
    if small and teachers and context is None and is_worth_it(loaded.spec, texts):
        taught = label_with_student(small, loaded, teachers, texts)
    for name, definition in definitions.items():
        if isinstance(definition, str):
            found = taught[name] if taught else teachers[name](texts, parents)
            found["value"] = found.value.astype("boolean")
        else:
            found = _label_by_levels(loaded, definition, texts, parents)
        if missing := int(found.value.isna().sum()):
            log.warning("%d of %d posts have no label for '%s'.", missing, len(posts), name)
        added[name] = found.value.array  # by position, as an index may repeat
        added |= {name + CONFIDENCE: found.confidence.array, name + STATUS: found.status.array}
        added[name + LABELLER] = found.labeller.astype("str").array
    return posts.assign(**added)


def further_columns(annotated: pd.DataFrame, name: str) -> dict[str, pd.Series]:
    """Pick a label's `confidence`, `status` and `labeller` from the result of `annotate`."""
    return {end[1:]: annotated[name + end] for end in (CONFIDENCE, STATUS, LABELLER)}


def check_definitions(definitions: Any) -> None:
    """Refuse anything but a dictionary of names and `Definition`s."""

    def are_texts(*given: object) -> bool:
        return all(isinstance(text, str) and text.strip() for text in given)

    def is_definition(given: Any) -> bool:
        if not isinstance(given, Mapping):
            return are_texts(given)
        has_levels = are_texts(*given) or all(type(n) is int and 0 <= n <= 9 for n in given)
        return 1 < len(given) <= len(ascii_uppercase) and has_levels and are_texts(*given.values())

    given = definitions if isinstance(definitions, Mapping) else {}
    if not (given and are_texts(*given) and all(map(is_definition, given.values()))):
        raise InputError(
            "`definitions` must map each label's name to a sentence, as in {'apology': 'The author "
            "says sorry.'}, or to a sentence for each of 2 to 26 classes, or of levels from 0 to 9."
        )


def _label_by_levels(
    model: LanguageModel, levels: Mapping[Any, str], texts: pd.Series, parents: pd.Series | None
) -> pd.DataFrame:
    """Have a model choose each text's class or rating, as `label_by_definition` does."""
    wording, is_rating = (
        load_prompts("annotation/prompts/definition.yaml"),
        isinstance(min(levels), int),
    )
    marks: list[Any] = sorted(levels) if is_rating else list(ascii_uppercase[: len(levels)])
    statements = [as_statement(levels[key]) for key in (marks if is_rating else levels)]
    shown = pd.DataFrame({"text": texts, "earlier": ""})[~texts.isin(["", *DELETED])]
    if parents is not None:
        shown["earlier"] = parents.map(lambda text: text and wording["earlier"].format(parent=text))
    shown["definition"] = "\n".join(
        f"{n}: {said}" for n, said in zip(marks, statements, strict=True)
    )
    shown = shown.assign(
        low=marks[0], high=marks[-1], **{f"s{n}": s for n, s in enumerate(statements)}
    )
    hypotheses = [f"{{s{n}}}" for n in range(len(marks))]
    if is_rating:
        forms = wording["rating"], wording["highest"].replace("{statement}", hypotheses[-1])
        rubric = Rubric(marks[0], marks[-1], *forms, hypothesis=hypotheses[-1])
        rows = [(r.score, None, r.status) for r in rate(model, rubric, shown.to_dict("records"))]
        found = pd.DataFrame(rows, shown.index, ["value", "confidence", "status"])
    else:
        how: Any = {
            "options": marks,
            "positive": None,
            "premise": "{text}",
            "hypotheses": hypotheses,
        }
        found = label_texts(model, wording["classes"], shown, **how)
        found["value"] = found.label.map(dict(zip(marks, levels, strict=True)))
    kinds = {
        "value": float if is_rating else pd.CategoricalDtype(list(levels)),
        "confidence": float,
    }
    found = found.assign(labeller=model.spec.name).reindex(texts.index)
    found = found.astype(kinds | {"status": "str"})
    return found.fillna({"status": Status.NO_TEXT.value})


def label_by_definition(
    model: LanguageModel, definition: str, texts: pd.Series, parents: pd.Series | None = None
) -> pd.DataFrame:
    """Ask a model whether a definition is true of each text, after its parent if those are given.

    The result has `value`, which is 1, 0 or null, `confidence`, `status` and `labeller`, under
    the texts' index, which must be distinct. An empty or deleted text is not asked about.
    """
    wording = load_prompts("annotation/prompts/definition.yaml")
    shown = pd.DataFrame({"text": texts, "parent": "" if parents is None else parents})
    shown = shown[~texts.isin(["", *DELETED])].assign(definition=definition)
    shown["statement"] = as_statement(definition)
    parts = []
    for has_parent, rows in shown.groupby(shown.parent != ""):
        form = wording["after_parent" if has_parent else "alone"]
        parts.append(label_texts(model, texts=rows, hypotheses=["{statement}"], **form))
    none = pd.DataFrame(columns=["label", "confidence", "status"])
    found = pd.concat(parts or [none]).assign(labeller=model.spec.name).reindex(texts.index)
    found = found.astype({"confidence": float})
    return found.assign(
        value=(found.label == YES).astype(float).where(found.label.notna()),
        status=found.status.fillna(Status.NO_TEXT.value),
    )[["value", "confidence", "status", "labeller"]]


def as_statement(definition: str) -> str:
    """Word a definition as a sentence, which an entailment model needs. A sentence stays as it is.

    It knows these in English: a question about the post or its author, a phrase that starts with a
    verb or with "a", and a single word.
    """
    said = definition.strip()
    if asked := _QUESTION.fullmatch(said):
        verb, subject, rest = asked.groups()
        first = rest.split()[0]
        # "Asks" finds twice as many posts as "does ask". Harder verbs, and adverbs, keep "does".
        if verb.lower() == "does" and not re.search(r"(?:[sxzoy]|[cs]h|have|not|ever)$", first):
            return f"{subject.capitalize()} {first}s{rest.removeprefix(first)}."
        return f"{subject.capitalize()} {verb.lower()} {rest}."
    if _PREDICATE.fullmatch(said):
        return f"This text {said[0].lower()}{said[1:].rstrip('.')}."
    if _COMPLEMENT.fullmatch(said):
        return f"This text is {said}."
    return said


def label_texts(
    model: LanguageModel,
    template: str,
    texts: pd.DataFrame,
    *,
    options: Sequence[str] = (YES, NO),
    positive: str | None = YES,
    premise: str = "",
    hypotheses: Sequence[str] = (),
) -> pd.DataFrame:
    """Ask a model one question about each text.

    Args:
        model: The labeller.
        template: The prompt, whose fields are columns of `texts`.
        texts: A row for each text.
        options: The answers that the model chooses from.
        positive: The option whose probability is the confidence, or None for the chosen one.
        premise: The template of what an entailment model reads.
        hypotheses: The templates of its statements, as in `Prompt`.

    Returns:
        `label`, `confidence` and `status`, with the index of `texts`. The confidence is not
        calibrated, and is 0 or 1 for a model that gives no probabilities. Where the model gave no
        answer, the first two are null and `status` says why.
    """
    items = field_values(" ".join([template, premise, *hypotheses]), texts)
    choices = model.choose(fill(template, items, premise, hypotheses), options)
    rows = [(choice.option, _confidence(choice, positive), choice.status) for choice in choices]
    table = pd.DataFrame(rows, texts.index, ["label", "confidence", "status"])
    return table.astype({"label": "str", "confidence": float, "status": "str"})


def _confidence(choice: Choice, option: str | None) -> float:
    if choice.option is None:
        return math.nan
    option = option or choice.option
    return choice.probabilities[option] if choice.probabilities else float(choice.option == option)
