"""Stand-ins for users' files whose paths Snakemake would take for patterns.

In a rule's input, `{1}` is a wildcard and `<b>` a path variable, and Snakemake has no escape for
either. So the rule gets a symbolic link with a plain name.
"""

import os
import re
from contextlib import suppress
from pathlib import Path

from undertone.models.cache import digest

FOLDER = Path(".snakemake/undertone/links")
SPECIAL = re.compile(r"[{}<>]")


def as_input(path: Path) -> Path:
    """Return a user's path, or that of a link to it if it holds a brace or an angle bracket."""
    if not SPECIAL.search(str(path)):
        return path
    link = FOLDER / digest(str(path.absolute()))[:16] / SPECIAL.sub("_", path.name)
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(path.absolute())
    # Snakemake goes by the age of the link itself, and a new link must rerun nothing.
    stat = path.stat()
    os.utime(link, ns=(stat.st_atime_ns, stat.st_mtime_ns), follow_symlinks=False)
    return link


def original(given: str) -> Path:
    """Return the user's file that the input `given` stands for, which undoes `as_input`."""
    return path.readlink() if (path := Path(given)).is_relative_to(FOLDER) else path
