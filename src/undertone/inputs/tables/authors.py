"""Finds the column that names each text's author, and tells a person from a mark for nobody."""

import re

import pandas as pd

from undertone.inputs.tables.cells import FORMULA_ERRORS
from undertone.inputs.tables.columns import normalised
from undertone.inputs.tables.given import Given, other_cells
from undertone.inputs.tables.table import DELETED, NO_VALUE, OwnTable
from undertone.wording import listed

PEOPLE = "author user account speaker sender poster commenter writer participant"
# Headers that plainly name the author. An id comes before a name, which two people may share.
PLAIN_AUTHORS = " ".join(
    [
        "speaker",
        *(f"{person}{id_}" for person in PEOPLE.split() for id_ in ("_id", ".id")),
        "from_id from.id owner_user_id owner.user_id author_channel_id",
        "snippet.authorChannelId.value account.acct username screen_name user.screen_name",
        *(
            f"{person}{joint}{name}"
            for name in ("username", "name", "display_name")
            for person in PEOPLE.split()
            for joint in "_."
        ),
        "snippet.authorDisplayName owner_display_name comment_author message_author",
        "sender poster commenter writer posted_by created_by by",
    ]
)
# These three match a header's words, in lower case and joined by spaces.
LIKE_AN_AUTHOR = re.compile(
    rf"(?P<whose>.*?)\b(?P<who>{PEOPLE.replace(' ', '|')}|owner|member|creator|person|contributor"
    "|respondent|autor|auteur|autore|verfasser|nutzer|benutzer|usuario|utilisateur|nick|handle"
    "|login|pseudonym|(screen|display) ?name|^from|^name|^uid|(posted|created|written|sent) by|^by)"
    "( ?(id|uid|uuid|str|key|hash|code|no|nr|number|name|user|screen|display|full|nick|handle|login"
    "|alias|pseudonym|anon|email|acct|channel|value))*"
)
NOT_THE_AUTHOR = re.compile(
    r"\b(to|parent|root|thread|link|submission|op|target|recipient|mention\w*|quoted?|retweet\w*"
    r"|reblog|forward\w*|edit\w*|last|annotator|rater|coder|is|has|same|n|num|count|per|of|by)\b"
)
ANYONE = re.compile(r"author|user|account|(screen|display) ?name|name|handle")
FLAGS = ("", "0", "1", "true", "false", "yes", "no")
# What exports write for an author who is not known, in lower case. Such texts share no author.
NOBODY = [
    *map(str.lower, (*DELETED, *FORMULA_ERRORS, *NO_VALUE)),
    *("deleted", "anonymous", "unknown", "[unknown]", "none", "-", "--", "?", ".", "-1"),
]
MOST_OF_ZERO = 3  # times the rows of the next busiest author


def check_author(table: OwnTable, given: Given) -> None:
    """Refuse `table` if a column of `given` that is not read may be its author."""
    file, read = table.file, table.headers.get("author")
    if "author" in file.columns or (read and normalised(read) in {"author", "authorid"}):
        return
    known = {None, _person(read or "")}
    unread = [header for header in table.other_headers if _person(header) not in known]
    rivals = [
        str(header)
        for header, cells in other_cells(given, table, unread).items()
        if not cells.str.lower().isin(FLAGS).all() and 1 < cells.nunique() < len(cells)
    ]
    if rivals:
        named = [read, *rivals] if read else rivals
        table.refuse(
            f"{listed(map(repr, named))} may {'each ' * (len(named) > 1)}say who wrote a post, "
            f"which effects are adjusted for. Name the author: {file.column_remedy('author')}. "
            f"If there is none: {file.ignore_remedy('author', named)}."
        )
    if read and normalised(read) not in {"user", "userid"}:
        file.note(f"'{read}' is read as the author.")


def _person(header: str) -> str | None:
    """Return whom `header` seems to identify, alike for one person's id and name, or else None."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", header).lower().strip()
    match = LIKE_AN_AUTHOR.fullmatch(words)
    if not match or NOT_THE_AUTHOR.search(match["whose"]):
        return None
    whose = match["whose"].removeprefix("snippet ")
    return whose + ("" if ANYONE.fullmatch(match["who"]) else match["who"])


def is_nobody(authors: pd.Series) -> pd.Series:
    """Return which `authors` name no one. 0 is someone only among people numbered from 0."""
    zero = authors.str.fullmatch(r"0([.,]0+)?")
    nobody = authors.str.lower().isin(NOBODY)
    if not zero.any():
        return nobody
    counts = authors[~nobody & ~zero & (authors != "")].value_counts()
    numbers = pd.to_numeric(counts.index.to_series(), errors="coerce")
    is_numbered = numbers.notna().all() and numbers.min() <= len(numbers)
    return nobody if is_numbered and zero.sum() <= MOST_OF_ZERO * counts.max() else nobody | zero
