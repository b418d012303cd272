"""Reads a formula in statsmodels' language, which may name columns and runs no other code."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Self

import numpy as np
import pandas as pd
import patsy
from patsy.builtins import C, I, Q, Treatment

from undertone.errors import InputError

LONGEST = 1000
MATHS = {"log": np.log, "log1p": np.log1p, "sqrt": np.sqrt, "abs": np.abs}
FUNCTIONS = {"C": C, "I": I, "Q": Q, "Treatment": Treatment, **MATHS}
EXAMPLES = "as in 'polite ~ 1' for a share, or 'polite ~ hedge + C(forum)'"


@dataclass(frozen=True)
class Formula:
    """A formula, with the columns that its `outcome` and its `predictors` name.

    Those that it wraps in C() are its `categories`.
    """

    text: str
    terms: Any
    outcome: list[str]
    predictors: list[str]
    categories: set[str]

    @classmethod
    def of(cls, text: object) -> Self:
        """Read a formula, and refuse one that does more than name and transform columns."""
        if not isinstance(text, str) or len(text) > LONGEST:
            raise InputError(
                f"Give the formula as a text of up to {LONGEST} characters, {EXAMPLES}."
            )
        try:
            terms = patsy.ModelDesc.from_formula(text)
            sides = [
                [
                    ast.parse(factor.code, mode="eval").body
                    for term in side
                    for factor in term.factors
                ]
                for side in (terms.lhs_termlist, terms.rhs_termlist)
            ]
        except (patsy.PatsyError, SyntaxError, RecursionError, AssertionError) as error:
            why = str(error).partition("\n")[0]
            raise InputError(
                f"The formula '{text}' cannot be read: {why}. Write it {EXAMPLES}."
            ) from None
        outcome, predictors = (
            [*dict.fromkeys(n for f in side for n in _columns(f))] for side in sides
        )
        if len(sides[0]) != 1 or not outcome or not terms.rhs_termlist:
            raise InputError(
                f"The formula '{text}' needs one outcome, a ~ and then terms, {EXAMPLES}."
            )
        if both := set(outcome) & set(predictors):
            raise InputError(
                f"The formula '{text}' has '{min(both)}' on both sides. Keep it on one."
            )
        calls = (node for side in sides for f in side for node in ast.walk(f))
        wrapped = [
            c.args[0]
            for c in calls
            if isinstance(c, ast.Call) and ast.unparse(c.func) == "C" and c.args
        ]
        plain = (
            node
            for node in wrapped
            if isinstance(node, ast.Name) or ast.unparse(node).startswith("Q(")
        )
        return cls(text, terms, outcome, predictors, {n for node in plain for n in _columns(node)})

    @property
    def names(self) -> list[str]:
        """All the columns that it names, with the outcome's first."""
        return [*self.outcome, *self.predictors]

    def sides(self, values: pd.DataFrame) -> list[Any]:
        """Lay out the columns of the outcome and of the predictors, for `matrix`."""
        terms = [self.terms.lhs_termlist, self.terms.rhs_termlist]
        environment = patsy.EvalEnvironment([{**FUNCTIONS, "np": SimpleNamespace(**MATHS)}])
        return list(
            self._run(patsy.design_matrix_builders, terms, lambda: iter([values]), environment)
        )

    def matrix(self, side: Any, values: pd.DataFrame) -> np.ndarray:
        """Compute one of the `sides` for some rows."""
        found = np.asarray(self._run(patsy.build_design_matrices, [side], values)[0])
        if not np.isfinite(found).all():
            raise InputError(
                f"The formula '{self.text}' gives some rows no number, as the log of 0 would. "
                "Leave those rows out, or use log1p."
            )
        return found

    def _run(self, step: Any, *arguments: Any) -> Any:
        try:
            with np.errstate(all="ignore"):
                return step(*arguments, NA_action=patsy.NAAction(NA_types=[]))
        except patsy.PatsyError as error:
            why = error.message.removeprefix("Error evaluating factor: ")
            raise InputError(f"The formula '{self.text}' does not fit the table: {why}.") from None


def _columns(node: ast.expr) -> Iterator[str]:
    """Yield the columns that an expression names. Only what is listed here is ever evaluated."""
    match node:
        case ast.Name(name) | ast.Call(ast.Name("Q"), [ast.Constant(str(name))], []):
            yield name
        case ast.Constant(int() | float()) | ast.Call(
            ast.Name("Treatment"), [] | [ast.Constant()], [] | [ast.keyword(value=ast.Constant())]
        ):
            pass
        case (
            ast.UnaryOp(ast.USub(), inner)
            | ast.BinOp(ast.Name() as inner, ast.Pow(), ast.Constant(int() | float()))
            | ast.Compare(inner, [ast.Eq() | ast.NotEq()], [ast.Constant(str())])
        ):
            yield from _columns(inner)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), right) | ast.Compare(
            left, [_], [right]
        ):
            yield from (*_columns(left), *_columns(right))
        case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("np"), name), arguments, []) if (
            name in FUNCTIONS
        ):
            yield from (column for argument in arguments for column in _columns(argument))
        case _:
            raise InputError(
                f"A formula cannot hold '{ast.unparse(node)[:60]}'. It takes columns, arithmetic, "
                f"comparisons and {', '.join(FUNCTIONS)}. Make anything else a column of the table."
            )
