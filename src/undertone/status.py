"""Why a value is there, or why it is null."""

from enum import StrEnum


class Status(StrEnum):
    """The values of every `status` column."""

    OK = "ok"
    TRUNCATED = "truncated"  # the reply reached its token cap
    REFUSED = "refused"  # the model or its provider declined
    UNREADABLE = "unreadable"  # the reply is empty, malformed or names no option
    NO_OPTION = "no_option"  # the options hold almost none of a local model's probability
    TOO_LONG = "too_long"  # the prompt does not fit the model's context
    UNKNOWN_TOKENS = "unknown_tokens"  # most of the text is not in the model's vocabulary
    NOT_FINITE = "not_finite"  # the model gave NaN or infinity
    NO_TEXT = "no_text"  # there was nothing to rate
    NOT_ASKED = "not_asked"  # the text was not among those drawn for the question
    ABSTAINED = "abstained"  # no tag reached the abstention level
    NO_INDEX = "no_index"  # the item has no SICI
    TOO_FEW = "too_few"  # not enough data for the estimate
    CONSTANT = "constant"  # the outcome does not vary
