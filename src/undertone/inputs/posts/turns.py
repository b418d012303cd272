"""Links the turns of conversations that have no parent ids: each answers the one before it."""

import re

import pandas as pd

from undertone.inputs.tables.given import Given, other_cells
from undertone.inputs.tables.numbers import read_numbers
from undertone.inputs.tables.sources import UNLABELLED, OwnFile
from undertone.inputs.tables.table import OwnTable
from undertone.inputs.tables.times import read_times

LIKE_A_PARENT = re.compile(r"parent|repl(y|ied|ies)[\W_]?to|respon\w*[\W_]?to|referenc", re.I)
NO_PART_OF_AN_ID = r"^(t[13]_|[#>]+)|\.0$"
MOST_TIED = 0.05  # of the turns. More, in an order of our choosing, would change the results
MOST_INSPECTED = 40  # other columns
MOST_STRAY = 0.02  # of a column of parents, the share that may point to no earlier turn
MOST_CODES = 10  # distinct values of a rating or a count, which may look like small ids
LEAST_REGULAR = 0.25  # of the steps between turn numbers, the share of the smallest, if they count


def from_turns(table: OwnTable, given: Given) -> tuple[pd.Series, pd.Series]:
    """Give each row an id and its parent's, ordering each conversation by turn and then by time.

    A first turn has no parent, and one after a gap in the numbers has a parent that is no row's id.
    Where the table has no ids, or counts them anew in each conversation, an id starts with its
    conversation's.

    Raises:
        InputError: Another column may hold the parents, or the order of the turns is not settled.
    """
    _refuse_as_parents(table, list(filter(LIKE_A_PARENT.search, table.other_headers)))
    table.text("conversation_id")
    by = "turn" if "turn" in table else "time"
    turns = pd.DataFrame({"chat": table.ids("conversation_id"), "place": _places(table, by)})
    if by == "turn":  # a question and its answer may share a number
        turns["time"] = read_times(table, "time")
    tied = turns.duplicated(keep=False)
    if tied.mean() > MOST_TIED:
        problem = f"is also the {by} of another row of its conversation"
        table.reject(tied, by, problem, _numbering_remedy(table))
    table.note_rows(tied, f"Turns that share their {by}, and are ordered by their other cells")
    # An id's length comes first, so that 9 goes before 10.
    cells = table.cells[tied].assign(size=table.optional("post_id").str.len())
    turns["tie"] = cells.groupby(["size", *table.cells], dropna=False).ngroup()
    turns = turns.sort_values(list(turns))
    ids = _ids(table, turns.chat)
    others = other_cells(given, table, table.other_headers[:MOST_INSPECTED]).loc[turns.index]
    keys = [table.optional(name)[turns.index] for name in ("post_id", "turn") if name in table]
    _refuse_as_parents(
        table,
        [str(h) for h in others if any(_points_back(others[h], key, turns.chat) for key in keys)],
    )
    table.file.note(
        f"It has no parent ids, so each post is taken to answer the one before it in its "
        f"'{table.headers['conversation_id']}', by '{table.headers[by]}'."
    )
    parents = ids.groupby(turns.chat).shift()
    if by == "turn":
        parents = parents.mask(_after_a_gap(table, turns), ids + " (the turn before)")
    return ids[table.cells.index], parents[table.cells.index]


def _refuse_as_parents(table: OwnTable, possible: list[str]) -> None:
    file = table.file
    if possible and file.columns.get("parent_id") != UNLABELLED:
        table.refuse(
            f"'{possible[0]}' may say which post each one answers. If it holds their ids: "
            f"{file.column_remedy('parent_id')}. If each post answers the one before it: "
            f"{file.ignore_remedy('parent_id', possible)}."
        )


def _points_back(cells: pd.Series, key: pd.Series, chats: pd.Series) -> bool:
    """Tell whether `cells` give the `key` of earlier turns, and not just of the one before."""
    place, key = chats.groupby(chats).cumcount(), key.str.replace(NO_PART_OF_AN_ID, "", regex=True)
    cells = cells.str.replace(NO_PART_OF_AN_ID, "", regex=True)
    if not cells.isin(key.unique()).any() or (cells.groupby(chats).nunique() == 1).all():
        return False  # one value for a whole conversation is its root, or its name
    places = place.groupby(chats + "#" + key).first()
    back = (place - places.reindex(chats + "#" + cells).to_numpy())[place > 0].dropna()
    return bool(
        cells[back.index].nunique() > min(MOST_CODES, key.nunique() / 3)
        and (back <= 0).mean() <= MOST_STRAY
        and (back > 1).any()
    )


def _after_a_gap(table: OwnTable, turns: pd.DataFrame) -> pd.Series:
    """Flag the sorted `turns` whose numbers show that the one before them is missing."""
    header, steps = table.headers["turn"], turns.place.groupby(turns.chat).diff().round(9)
    step = steps[steps > 0].min()
    is_regular = (steps == step).sum() >= LEAST_REGULAR * (steps > 0).sum()
    gaps = (steps > step) & is_regular
    if turns.place.is_unique:  # one count through all conversations, which may interleave
        gaps &= turns.place.rank().groupby(turns.chat).diff() == 1
    if step > 1 or not is_regular:
        table.file.note(
            f"'{header}' does not rise in steps of 1. Check that no turns are left out."
        )
    if gaps.any():
        table.file.note(
            f"Turns after a gap in '{header}', whose parent is missing: {gaps.sum():,} of "
            f"{len(gaps):,}. If each does answer the one before it, number them without gaps."
        )
    return gaps


def _places(table: OwnTable, by: str) -> pd.Series:
    if by not in table:
        table.refuse(
            f"it has no column for parent_id, and none for turn or time. {_numbering_remedy(table)}"
        )
    places = read_numbers(table, by) if by == "turn" else read_times(table, by)
    table.reject(places.isna(), by, "gives the turn no place", "Fill it in, or delete the row.")
    return places


def _numbering_remedy(table: OwnTable) -> str:
    if isinstance(file := table.file, OwnFile):
        return f"Number the turns in a column turn, or name yours: {file.column_remedy('turn')}."
    return (
        "Number the turns in a column turn. If the rows are in their order: "
        f"{file.name}.assign(turn=range(len({file.name})))."
    )


def _ids(table: OwnTable, chats: pd.Series) -> pd.Series:
    """Give ids to the rows, which are in the order of their turns."""
    if "post_id" not in table:
        return chats + "#" + (chats.groupby(chats).cumcount() + 1).astype("str")
    table.text("post_id")
    if (ids := table.ids("post_id")[chats.index]).duplicated().any():
        ids = chats + "#" + ids
        problem = "repeats an id within its conversation"
        table.reject(ids.duplicated(), "post_id", problem, "Give each turn an id of its own.")
    return ids
