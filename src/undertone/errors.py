"""The errors that users see without a traceback."""

import errno
import os

FULL_DISK = "The disk is full. Make room, and run again: what has finished is kept"


class InputError(Exception):
    """A file, setting or model cannot be used. The message names it and gives the remedy."""


def is_full_disk(error: Exception) -> bool:
    """By its words, as safetensors and XlsxWriter wrap the system's error in types of their own."""
    return any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))
