"""The errors that users see without a traceback."""

import errno
import os

# What starts a message for the user. The command finds it among all else that jobs print.
ERROR_MARK, WARNING_MARK = "Undertone: ", "Undertone warns: "
FULL_DISK = "The disk is full. Make room, and run again: what has finished is kept"


class InputError(Exception):
    """A file, setting, argument or model cannot be used. The message names it and gives the remedy.

    Example:
        >>> try:
        ...     ut.load_run("examples")
        ... except ut.InputError as error:
        ...     print(error)
        examples holds no tables. Give a run's folder, such as results/laptop.
    """


def is_full_disk(error: Exception) -> bool:
    """Return whether `error` says that the disk is full.

    It goes by the words, as safetensors and XlsxWriter wrap the system's error in their own types.
    """
    return any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))
