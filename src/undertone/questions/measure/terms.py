"""Says what a term of the formula compares, with its groups by name."""

import ast
import re
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from undertone.questions.measure.model import INTERCEPT, Model
from undertone.wording import listed


class Factor(NamedTuple):
    """One variable of a column: a `group` beside its `reference`, a group alone, or a number."""

    name: str
    group: str = ""
    reference: str = ""


def outcome_in_words(model: Model, outcome: int) -> str:
    """Name an outcome, with its class if it has one."""
    name = model.outcomes[outcome]
    return re.sub(r"\[(.*)\]$", r" '\1'", name) if len(model.outcomes) > 1 else name


def term_in_words(model: Model, outcome: int, column: int) -> tuple[str, str]:
    """Give the question about a coefficient, and the subject of a sentence that states it."""
    name, term = outcome_in_words(model, outcome), model.columns[column]
    in_odds = " in log-odds" * model.logistic
    if term == INTERCEPT:
        return f"Does the intercept of {name} differ from 0?", f"the intercept{in_odds}"
    columns = list(_factors(model))
    own = columns[column]
    compared = [factor for factor in own if factor.reference]
    numbers = " times ".join(factor.name for factor in own if not factor.group)
    within = listed(_conditions(own, columns), otherwise="")
    only = f", for {within}" * bool(within)
    if not compared and numbers:
        what = f"the coefficient of {numbers}{in_odds}" + f" for {within}" * bool(within)
        return f"Does {name} differ with {numbers}{only}?", what
    if not compared:  # without an intercept, a group is compared with no other
        what = f"the coefficient of {within}{in_odds}"
        return f"Does {what} differ from 0 for {name}?", what
    is_binary = np.isin(model.as_said[outcome].y, [0, 1]).all()
    what = f"the {'log-odds' if model.logistic else 'share' if is_binary else 'mean'} of {name}"
    if numbers:
        what = f"the slope of {what} on {numbers}"
    *inner, last = compared
    for factor in inner:
        what = f"the change in {what} from {factor.reference} to {factor.group}"
    notes = [f"both for {within}"] * bool(within)
    if {f.name for other in columns for f in other} - _interacting(own, columns):
        notes.append("with the other variables held equal")
    aside = f" ({', '.join(notes)})" * bool(notes)
    return (
        f"Does {what} differ between {last.group} and {last.reference}{only}?",
        f"{what} for {last.group}, less that for {last.reference}{aside},",
    )


def _wider(own: list[Factor], columns: list[list[Factor]]) -> list[Factor]:
    """List the further variables with which a column's own interact."""
    names = {factor.name for factor in own}
    wider = (other for other in columns if names < {factor.name for factor in other})
    return [factor for other in wider for factor in other if factor.name not in names]


def _interacting(own: list[Factor], columns: list[list[Factor]]) -> set[str]:
    return {factor.name for factor in (*own, *_wider(own, columns))}


def _conditions(own: list[Factor], columns: list[list[Factor]]) -> list[str]:
    """Beside an interaction, a term holds only at the other variable's reference group, or at 0."""
    alone = [factor.group for factor in own if factor.group and not factor.reference]
    held = (f for f in _wider(own, columns) if f.reference or not f.group)
    return [*alone, *(factor.reference or f"{factor.name} = 0" for factor in held)]


def _factors(model: Model) -> Iterator[list[Factor]]:
    """Yield the factors of each column. Their names do not hold the reference, but patsy does."""
    for codings in model.design.term_codings.values():
        for coding in codings:
            each = [_coded(model, f, coding.contrast_matrices.get(f)) for f in coding.factors]
            # In patsy's columns, the first factor changes fastest.
            yield from (list(factors[::-1]) for factors in product(*each[::-1]))


def _coded(model: Model, factor: Any, contrast: Any) -> list[Factor]:
    name = _plain(ast.parse(factor.code, mode="eval").body)
    if contrast is None:
        if INTERCEPT in model.columns and _is_flag(model, name):
            return [Factor(name, f"items with {name}", f"items without {name}")]
        return [Factor(name)]
    groups = [
        f"items {'with' if level else 'without'} {name}"
        if isinstance(level, bool | np.bool_)
        else f"{name} '{level}'"
        for level in model.design.factor_infos[factor].categories
    ]
    rows = zip(groups, contrast.matrix, strict=True)
    reference = next((group for group, row in rows if not row.any()), "")
    return [Factor(name, groups[column.argmax()], reference) for column in contrast.matrix.T]


def _is_flag(model: Model, name: str) -> bool:
    return name in model.items.values and model.items.values[name].dropna().isin([0, 1]).all()


def _plain(node: ast.expr) -> str:
    """Take off what only tells the formula how to read a variable."""
    match node:
        case ast.Call(ast.Name("Q"), [ast.Constant(str(name))]):
            return name
        case ast.Call(ast.Name("C" | "I"), [inner, *_]):
            return _plain(inner)
    return ast.unparse(node)
