"""What is to be read of a table of posts, beside its trees. Planning needs it, so it is light."""

from collections.abc import Sequence
from typing import NamedTuple

# Outcomes that the trees themselves give, with what a sentence calls them.
FROM_TREES = {"replies": "the number of replies", "any_reply": "the chance of a reply"}


class NamedColumns(NamedTuple):
    """The further columns of a table of posts that a run reads.

    Attributes:
        flags: The headers of those that hold yes or no.
        numbers: The headers of those that hold a number, or else yes or no. One that the trees can
            give may be absent.
        covariates: The headers of those that hold numbers or categories to adjust for.
        needs_text: Whether a model is to read the posts.
        extra: Optional columns, whose cells the caller reads for itself.
        unused: Names that own.columns may map for another kind of run, and that this one ignores.
    """

    flags: Sequence[str] = ()
    numbers: Sequence[str] = ()
    covariates: Sequence[str] = ()
    needs_text: bool = True
    extra: Sequence[str] = ()
    unused: Sequence[str] = ()
