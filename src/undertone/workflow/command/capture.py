"""Takes over the standard output and error of this process, and of the jobs that it starts."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO
from uuid import uuid4


@contextmanager
def captured(stream: TextIO, receive: Callable[[str], None]) -> Iterator[None]:
    """Hand each line that is written to a standard stream to a function, in another thread.

    Args:
        stream: `sys.stdout` or `sys.stderr`.
        receive: Takes a line, without its end.
    """
    stream.flush()
    number, end = stream.fileno(), uuid4().hex
    original, (reading, writing) = os.dup(number), os.pipe()

    def read() -> None:
        # The pipe stays open, for a process that outlives the block and still writes to it.
        with open(reading, encoding="utf-8", errors="replace", closefd=False) as lines:
            for line in lines:
                text, ended, _ = line.removesuffix("\n").partition(end)
                if text or not ended:
                    receive(text)
                if ended:
                    return

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    os.dup2(writing, number)
    try:
        yield
    finally:
        stream.flush()
        os.dup2(original, number)
        os.write(writing, f"{end}\n".encode())
        reader.join()
        os.close(writing)
        os.close(original)


def screen() -> TextIO:
    """Return a second handle on the standard output, which `captured` does not take over."""
    return os.fdopen(
        os.dup(sys.stdout.fileno()), "w", encoding=sys.stdout.encoding, errors="replace"
    )
