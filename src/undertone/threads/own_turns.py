"""Links the turns of conversations that have no parent ids: each answers the one before it."""

import re

import pandas as pd

from undertone.own.numbers import read_numbers
from undertone.own.sources import UNLABELLED, OwnFile
from undertone.own.table import OwnTable
from undertone.own.times import read_times

LIKE_A_PARENT = re.compile(r"parent|repl(y|ied|ies)[\W_]?to|respon\w*[\W_]?to|referenc", re.I)
MOST_TIED = 0.05  # of the turns. More, in an order of our choosing, would change the results


def from_turns(table: OwnTable) -> tuple[pd.Series, pd.Series]:
    """Order each conversation by its turns' numbers, and then by their times.

    Args:
        table: The user's table, with `conversation_id`.

    Returns:
        Each row's id and its parent's, which is null for a first turn. Where the table has no ids,
        or counts them anew in each conversation, an id starts with its conversation's.

    Raises:
        InputError: Another column may hold the parents, or the order of the turns is not settled.
    """
    _refuse_a_possible_parent(table)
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
    table.file.note(
        f"It has no parent ids, so each post is taken to answer the one before it in its "
        f"'{table.headers['conversation_id']}', by '{table.headers[by]}'."
    )
    return ids[table.cells.index], ids.groupby(turns.chat).shift()[table.cells.index]


def _refuse_a_possible_parent(table: OwnTable) -> None:
    file, possible = table.file, list(filter(LIKE_A_PARENT.search, table.other_headers))
    if possible and file.columns.get("parent_id") != UNLABELLED:
        table.refuse(
            f"'{possible[0]}' may say which post each one answers. If it holds their ids: "
            f"{file.column_remedy('parent_id')}. If each post answers the one before it: "
            f"{file.ignore_remedy('parent_id')}."
        )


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
    """Return the ids of the rows of `chats`, which are in the order of their turns."""
    if "post_id" not in table:
        return chats + "#" + (chats.groupby(chats).cumcount() + 1).astype("str")
    table.text("post_id")
    if (ids := table.ids("post_id")[chats.index]).duplicated().any():
        ids = chats + "#" + ids
        problem = "repeats an id within its conversation"
        table.reject(ids.duplicated(), "post_id", problem, "Give each turn an id of its own.")
    return ids
