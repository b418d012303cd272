"""Gathers every model's result for the user's concept into the tables that the report shows."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from undertone.questions.concept.comparisons import COMPARISONS
from undertone.questions.concept.judging import CONTROLS
from undertone.questions.concept.result import SteeringResult
from undertone.questions.concept.search import SEARCH
from undertone.questions.concept.settings import Condition, file_stem
from undertone.questions.concept.side_effects import SIDE_EFFECTS
from undertone.report.tables import ANSWERS, REPLIES_SHOWN
from undertone.schema import TEXT, Table
from undertone.steering.degeneration import condition_name
from undertone.steering.export import EXPORTS, export_rows

EXAMPLE_PROMPTS = 3
SHOWN = (Condition.UNSTEERED, Condition.VECTOR, Condition.PROMPT, Condition.BOTH)


def _by_model(table: Table) -> Table:
    return replace(table, key=("model", *table.key), columns={"model": TEXT, **table.columns})


EXAMPLES = Table(
    "The replies to the first test prompts, which were drawn at random and not picked.",
    key=("prompt", "direction", "condition"),
    columns=REPLIES_SHOWN,
)
STRENGTHS = replace(
    EXAMPLES,
    description="The chosen vector's replies to the first validation prompts, at each strength α "
    "that the search tried. The prompts were drawn at random and not picked.",
)
TABLES = {
    "answers": ANSWERS,
    "exports": EXPORTS,
    "concept_search": _by_model(SEARCH),
    "concept_comparisons": _by_model(COMPARISONS),
    "concept_controls": _by_model(CONTROLS),
    "concept_side_effects": _by_model(SIDE_EFFECTS),
    "concept_examples": EXAMPLES,
    "concept_strengths": STRENGTHS,
}


def report_tables(
    results: Mapping[str, SteeringResult], validation: Mapping[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """Make each of `TABLES`, from each model's result and its replies in the validation round."""
    parts = [
        {
            "answers": result.answers,
            "exports": pd.DataFrame(
                export_rows(model, file_stem(result.name), result.direction),
                columns=list(EXPORTS.columns),
            ),
            "concept_search": result.search,
            "concept_comparisons": result.comparisons,
            "concept_controls": result.controls,
            "concept_side_effects": result.side_effects,
            "concept_examples": _by_condition(result.replies).assign(direction=model),
            "concept_strengths": _by_strength(validation[model], result).assign(direction=model),
        }
        for model, result in results.items()
    ]
    return {
        name: pd.concat(
            part[name].assign(model=model) for model, part in zip(results, parts, strict=True)
        )
        for name in TABLES
    }


def _by_condition(replies: pd.DataFrame) -> pd.DataFrame:
    rows = _of_first_prompts(replies)
    return pd.concat(rows[rows.condition == condition] for condition in SHOWN)


def _by_strength(replies: pd.DataFrame, result: SteeringResult) -> pd.DataFrame:
    (choice,) = result.search[result.search.recommended].itertuples()
    rows = _of_first_prompts(replies).fillna({"alpha": 0})
    shown = (rows.candidate == choice.candidate) | (rows.condition == Condition.UNSTEERED)
    rows = rows[shown].sort_values("alpha", kind="stable")
    names = pd.Series(map(condition_name, rows.alpha, rows.degenerate), rows.index)
    return rows.assign(condition=names.mask(rows.alpha == choice.alpha, names + ", recommended"))


def _of_first_prompts(replies: pd.DataFrame) -> pd.DataFrame:
    return replies[replies.prompt_id.isin(replies.prompt_id.unique()[:EXAMPLE_PROMPTS])]
