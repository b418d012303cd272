"""Reads the probability that each system gives to the label that it predicts."""

from collections import defaultdict
from collections.abc import Collection, Mapping

import pandas as pd

from undertone.inputs.items.stance import NONE, UNRELATED
from undertone.inputs.tables.columns import normalised
from undertone.inputs.tables.table import OwnTable
from undertone.wording import listed

AS_IT_IS = "label_probability"  # a header that leaves no doubt
OF_LABEL = "p:"  # starts the name of a column with one label's probability. The label follows
MOST_UNREAD = 0.1  # of a column's cells. With more, it is no column of probabilities
ROUNDING = 0.05  # the most by which a probability with one decimal is off
LEAST_MEDIAN_PERCENT = 25  # a chosen label has more, and a rating from 1 to 10 has less
FEWEST_OF_A_LABEL = 5
STRAYS = 0.02
MOST_SHIFT = 0.01  # of an accuracy, from leaving out the predictions without a confidence
BY_CHANCE = 0.01
GIVE_EACH = (
    f"If it is the predicted label's probability, call it {AS_IT_IS}. Otherwise give each "
    "label's probability, in a column p_<label> for each."
)


def likeliest(others: pd.DataFrame, of_labels: Mapping[str, str]) -> pd.Series:
    """Find each row's label with the highest probability, or null if it has none."""
    shares = _by_label({h: _probabilities(others[h], h, [], True) for h in of_labels}, of_labels)
    if shares.shape[1] < 2:
        return pd.Series(None, others.index, dtype="str")
    return shares.dropna().idxmax(axis="columns").reindex(others.index).astype("str")


def read_confidences(
    table: OwnTable,
    others: pd.DataFrame,
    of_labels: Mapping[str, str],
    labels: pd.Series,
    right: pd.Series,
    systems: pd.Series,
    classes: Collection[str],
) -> pd.DataFrame:
    """Read each prediction's probability, or NaN, and note whatever is converted or left out.

    It is in the table's column confidence, or in `others`, which may have a column for each label,
    such as p_favor. Two systems need not use a column alike. A column that holds no probabilities
    is no fault: it is left out, and so is the question of overconfidence.

    Args:
        table: The predictions.
        others: Its other columns.
        of_labels: The label of each header that names one's probability.
        labels: Each row's predicted label.
        right: Whether that is right, or null without a gold label.
        systems: Each row's system.
        classes: The gold labels.

    Returns:
        The column `confidence`, and any labels' probabilities under `OF_LABEL` and their names.
    """
    columns = {header: others[header] for header in of_labels}
    if "confidence" in table:
        columns[table.headers["confidence"]] = table.cells.confidence
    parts, remarks = [pd.DataFrame(columns=["confidence"], dtype=float)], defaultdict(list)
    for system, said in labels.dropna().groupby(systems) if columns else ():
        notes: list[str] = []
        own = {
            header: values
            for header, cells in columns.items()
            if (
                values := _probabilities(cells[said.index], header, notes, header in of_labels)
            ).count()
        }
        values = pd.Series(float("nan"), said.index)
        for header in own.keys() - of_labels.keys():
            values = _from_one_column(own.pop(header), header, said, len(classes), notes)
        unneeded: list[str] = []
        shares = _whole(own, of_labels, said, classes, unneeded if values.count() else notes)
        if not values.count() and shares.shape[1]:
            said = (
                said if UNRELATED in shares or NONE not in shares else said.replace(UNRELATED, NONE)
            )
            values = shares.where(pd.get_dummies(said)).max(axis="columns")
        values = _unless_selective(values, right[said.index].dropna(), notes)
        parts.append(shares.astype("float32").add_prefix(OF_LABEL).assign(confidence=values))
        for note in notes:
            remarks[note].append(f"'{system}'")
    for note, names in remarks.items():
        table.file.note(note + f" That is for {listed(names)}." * (len(names) < systems.nunique()))
    return pd.concat(parts).reindex(labels.index)


def _unless_selective(values: pd.Series, right: pd.Series, notes: list[str]) -> pd.Series:
    """Count the missing `values`, and give none if which are missing depends on being `right`."""
    if values.count() in {0, len(values)}:
        return values
    notes.append(f"Predictions without a confidence: {values.isna().sum():,} of {len(values):,}.")
    from scipy.stats import fisher_exact  # slow to import, and seldom needed

    right, has = right.astype(bool), values.notna()[right.index]
    if (
        abs(right[has].mean() - right.mean()) > MOST_SHIFT
        and fisher_exact([[(a & b).sum() for a in (has, ~has)] for b in (right, ~right)]).pvalue
        < BY_CHANCE
    ):
        notes.append(
            f"The confidences are ignored, as {right[has].mean():.0%} of the predictions with one "
            f"are right, and {right[~has].mean():.0%} of the others. Give each prediction one."
        )
        return values * float("nan")
    return values


def _probabilities(
    cells: pd.Series, header: str, notes: list[str], is_of_a_label: bool
) -> pd.Series:
    """Read shares or percentages. The few cells that are neither are null."""
    plain = cells.str.removesuffix("%").str.strip().str.replace(",", ".")
    values = pd.to_numeric(plain, errors="coerce").astype(float)
    # A label's own column has small values too, which its sum with the others then checks.
    typical = values.max() if is_of_a_label else values.median()
    if typical >= LEAST_MEDIAN_PERCENT and values.quantile(1 - STRAYS) <= 100:
        notes.append(f"The column '{header}' is read as percentages.")
        values = values / 100
    else:
        values = values.mask(cells.str.endswith("%"), values / 100)
    values = values.where(values.between(0, 1 + 1e-6)).clip(upper=1)
    unread = (cells != "") & values.isna()
    if unread.sum() > MOST_UNREAD * (cells != "").sum():
        notes.append(
            f"The column '{header}' holds neither shares nor percentages, so it is ignored."
        )
        return values * float("nan")
    if unread.any():
        notes.append(f"Cells of '{header}' left out, as they are no probability: {unread.sum():,}.")
    return values


def _from_one_column(
    values: pd.Series, header: str, said: pd.Series, classes: int, notes: list[str]
) -> pd.Series:
    """Tell the predicted label's probability from that of a fixed one, such as favor."""
    if normalised(header) == normalised(AS_IT_IS):
        return values
    by_label = values.groupby(said)
    medians = by_label.median()[by_label.count() >= FEWEST_OF_A_LABEL]
    problem = ""
    if set(values.dropna().unique()) == {0, 1}:
        problem = "holds only 0 and 1"
    elif len(medians) > 1 and medians.min() < 0.5:
        high, rest = values[said == medians.idxmax()], values[said != medians.idxmax()]
        top = rest.quantile(1 - STRAYS)
        if said.nunique() == 2 and top <= high.quantile(STRAYS):
            notes.append(f"'{header}' is read as the probability of {medians.idxmax()}.")
            return values.where(said == medians.idxmax(), 1 - values)
        if top <= 0.5 < high.median():
            problem = f"seems to be the probability of {medians.idxmax()}"
    if not problem and medians.min() < 1 / max(2, classes, said.nunique()) - ROUNDING:
        problem = f"is mostly below chance where the prediction is {medians.idxmin()}"
    if problem:
        notes.append(f"The column '{header}' {problem}, so it is ignored. {GIVE_EACH}")
    return values * float("nan") if problem else values


def _by_label(columns: Mapping[str, pd.Series], of_labels: Mapping[str, str]) -> pd.DataFrame:
    """Two of a system's labels may stand for one gold label, whose probability is their sum."""
    shares: dict[str, pd.Series] = {}
    for header, values in columns.items():
        shares[of_labels[header]] = shares.get(of_labels[header], 0) + values
    return pd.DataFrame(shares)


def _whole(
    columns: Mapping[str, pd.Series],
    of_labels: Mapping[str, str],
    said: pd.Series,
    classes: Collection[str],
    notes: list[str],
) -> pd.DataFrame:
    """Give every label's probability, of which one may be what the others leave, or else none."""
    nothing = pd.DataFrame(index=said.index)
    if not columns:
        return nothing
    quoted, shares = listed(f"'{header}'" for header in columns), _by_label(columns, of_labels)
    if UNRELATED in shares and NONE not in shares and NONE in classes:
        shares, said = shares.rename(columns={UNRELATED: NONE}), said.replace(UNRELATED, NONE)
    rest = 1 - shares.sum(axis="columns", skipna=False)
    if len(lacking := set(said.unique()) - set(shares)) == 1:
        shares[lacking.pop()], rest = rest.clip(lower=0), rest.clip(upper=0)
    is_off = rest.abs() > ROUNDING * shares.shape[1] + 1e-9
    if lacking or is_off.mean() > MOST_UNREAD or abs(rest.mean()) > ROUNDING:
        notes.append(
            f"{quoted} cannot be the probabilities of all labels, and so give no confidence."
        )
        return nothing
    notes.append(f"The confidence is the predicted label's probability, from {quoted}.")
    return shares
