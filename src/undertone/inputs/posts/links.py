"""Links a user's posts to their parents, in the ways that exports record a reply."""

from typing import NoReturn

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from undertone.errors import InputError
from undertone.inputs.posts.trees import trace_upward
from undertone.inputs.posts.turns import from_turns
from undertone.inputs.tables.given import Given
from undertone.inputs.tables.table import NO_VALUE, OwnTable

NO_PARENT = [*NO_VALUE, "none", "-", "--", "0", "-1", "root"]  # unless a post has that id
IN_THOUSANDS = r"\d{1,3}([,. ]\d{3})+"


def linked_posts(table: OwnTable, given: Given) -> pd.DataFrame:
    """Find each post's `parent_id`, `thread_id` and `depth`, which is null if it leads to no root.

    The table has `parent_id`, or else RedditExtractoR's ids and `url`, or else `conversation_id`.
    Its rows come first, under its index. A table of comments alone is followed by a root for each
    thread, with a negative index.

    Raises:
        InputError: An id is missing or repeated, or posts reply to each other in a circle.
    """
    if "parent_id" in table:
        ids = table.key("post_id")
        parents = _parents(ids, table.ids("parent_id"))
        # Where the table has roots of its own, a comment on any other submission is lost.
        absent = parents.str.startswith("t3_") & ~among(parents, ids) & parents.notna().all()
    elif "url" in table:
        ids, parents = _from_paths(table)
        absent = parents == table.text("url")
    else:
        ids, parents = from_turns(table, given)
        absent = pd.Series(False, ids.index)
    roots = pd.Series(parents[absent].unique(), dtype="str")
    ids = pd.concat([ids, roots.set_axis(-1 - roots.index)])
    parents = parents.reindex(ids.index)
    try:
        hops, top = trace_upward(pd.Index(ids).get_indexer(parents), ids)
    except InputError as error:
        table.refuse(str(error))
    depth = pd.Series(hops, ids.index, dtype="Int64").where(parents.isna().to_numpy()[top])
    return pd.DataFrame({"post_id": ids, "parent_id": parents, "depth": depth}).assign(
        thread_id=ids.array[top]
    )


def refuse_as_rootless(table: OwnTable, posts: pd.DataFrame) -> NoReturn:
    """Refuse a table in which no reply leads to a root."""
    unknown = posts.parent_id[~among(posts.parent_id, posts.post_id)].dropna()
    remedy = ""
    if "parent_id" in table and len(unknown):
        remedy = (
            f" No row has the id '{unknown.mode()[0][:60]}'. If it marks a root, empty those cells."
        )
    table.refuse(
        "no reply can be traced to a root. A root's parent is empty, and a reply's parent is the "
        f"id of another row.{remedy}"
    )


def resolved_ids(named: pd.Series, ids: pd.Series) -> pd.Series:
    """Rewrite references as their ids, where only Reddit's prefix or digit grouping differs."""
    keys = _bare(ids)
    by_key = ids.set_axis(keys)[~keys.duplicated(keep=False).to_numpy()]
    found = by_key.reindex(_bare(named)).set_axis(named.index)
    other_kind = found.str.match("t[13]_") & named.str.match("t[13]_")
    return named.where(among(named, ids) | found.isna() | other_kind, found)


def among(named: pd.Series, ids: pd.Series) -> pd.Series:
    """Do as `isin` does, without making a Python object of each of a million ids."""
    found = pc.is_in(pa.array(named, pa.large_string()), pa.array(ids, pa.large_string()))
    return pd.Series(found.to_numpy(zero_copy_only=False), named.index)


def _bare(ids: pd.Series) -> pd.Series:
    ids = ids.str.replace(r"^t[13]_", "", regex=True)
    return ids.mask(ids.str.fullmatch(IN_THOUSANDS), ids.str.replace(r"[,. ]", "", regex=True))


def _parents(ids: pd.Series, named: pd.Series) -> pd.Series:
    named = named.mask(named.str.casefold().isin(NO_PARENT) & ~among(named, ids))
    parents = resolved_ids(named, ids)
    is_root = parents.isna() | (parents == ids)
    # Reddit numbers submissions (t3) and comments (t1) apart, so one of each can share an id.
    a_comment = named.str.startswith("t3_") & ~among(named, ids) & among(parents, ids[~is_root])
    return parents.mask(a_comment, named).mask(is_root)


def _from_paths(table: OwnTable) -> tuple[pd.Series, pd.Series]:
    """Read RedditExtractoR's ids, of which 1_2 is the second reply to a url's first comment."""
    paths, urls = table.text("post_id"), table.text("url")
    if not (paths.str.fullmatch(r"[1-9]\d*(_\d+)*").all() and paths.str.contains("_|^1$").any()):
        table.refuse(
            "it has no column for parent_id, and its ids are no paths such as 1_2_1. Name yours: "
            f"{table.file.column_remedy('parent_id')}."
        )
    ids = urls + "#" + paths
    table.reject(ids.duplicated(), "post_id", "repeats an id within its url", "Delete the repeat.")
    table.file.note("Each comment's parent is read from its id, such as 1_2_1, within its url.")
    return ids, ids.str.replace(r"(_|#)\d+$", "", regex=True)
