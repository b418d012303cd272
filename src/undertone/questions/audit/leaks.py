"""Finds the items' columns that a system wrote, which would make a slice of its own errors."""

import pandas as pd

from undertone.inputs.items.other_columns import COLUMN

MOST_CHECKED = 2000  # items
FEWEST_MISSES = 12  # of always guessing the commonest value, under which nothing can be told
MOST_LEFT = 0.02  # of those misses, once the column is known


def leaking_columns(items: pd.DataFrame, predictions: pd.DataFrame) -> list[str]:
    """List the columns whose values give away a system's label, or whether that was right."""
    some = items[items.label.notna()][:: 1 + len(items) // MOST_CHECKED].set_index("item_id")
    outcomes = []
    for _, own in predictions[predictions.item_id.isin(some.index)].groupby("model"):
        said = own.set_index("item_id").label.fillna("")
        outcomes += [said, said == some.label[said.index]]
    return [
        name
        for name in some.filter(regex=f"^{COLUMN}")
        if any(_gives_away(some[name][each.index], each) for each in outcomes)
    ]


def _gives_away(values: pd.Series, outcome: pd.Series) -> bool:
    codes, counts = pd.factorize(values, sort=True)[0], outcome.value_counts()
    if (misses := len(outcome) - counts.max()) < FEWEST_MISSES:
        return False
    if values.dtype != "category":  # a number has a range for each outcome, as a probability has
        from sklearn.tree import DecisionTreeClassifier  # slow to import, and planning runs this

        tree = DecisionTreeClassifier(max_leaf_nodes=len(counts), random_state=0)
        codes = tree.fit(codes[:, None], pd.factorize(outcome)[0]).apply(codes[:, None])
    guessed = outcome.groupby(codes).value_counts().groupby(level=0).max().sum()
    return bool(len(outcome) - guessed <= MOST_LEFT * misses)
