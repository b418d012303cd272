"""Gathers every model's result for the user's concept into the tables that the report shows."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from undertone.empathy.exports import export_rows
from undertone.empathy.tables import EXPORTS
from undertone.report.tables import ANSWERS
from undertone.schema import TEXT, Nullable, Table
from undertone.steering.tuning.result import SteeringResult
from undertone.steering.tuning.settings import file_stem
from undertone.steering.tuning.tables import COMPARISONS, CONTROLS, SEARCH, Condition

EXAMPLE_PROMPTS = 5
SHOWN = {
    "unsteered": Condition.UNSTEERED,
    "vector": Condition.VECTOR,
    "system_prompt": Condition.PROMPT,
}


def _by_model(table: Table) -> Table:
    return replace(table, key=("model", *table.key), columns={"model": TEXT, **table.columns})


EXAMPLES = Table(
    "The replies to the first test prompts, which were drawn at random and not picked.",
    key=("model", "prompt"),
    columns={"model": TEXT, "prompt": TEXT, **dict.fromkeys(SHOWN, Nullable(TEXT))},
)
TABLES = {
    "answers": ANSWERS,
    "exports": EXPORTS,
    "concept_search": _by_model(SEARCH),
    "concept_comparisons": _by_model(COMPARISONS),
    "concept_controls": _by_model(CONTROLS),
    "concept_examples": EXAMPLES,
}


def report_tables(results: Mapping[str, SteeringResult]) -> dict[str, pd.DataFrame]:
    """Return the rows of each of `TABLES`, from the `results` of the models that they name."""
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
            "concept_examples": _side_by_side(result.replies),
        }
        for model, result in results.items()
    ]
    return {
        name: pd.concat(
            part[name].assign(model=model) for model, part in zip(results, parts, strict=True)
        )
        for name in TABLES
    }


def _side_by_side(replies: pd.DataFrame) -> pd.DataFrame:
    texts = {
        name: replies[replies.condition == condition].set_index("prompt").text
        for name, condition in SHOWN.items()
    }
    return pd.DataFrame(texts).head(EXAMPLE_PROMPTS).reset_index()
