"""The one error that users see without a traceback."""


class InputError(Exception):
    """A file, setting or model cannot be used. The message names it and gives the remedy."""
