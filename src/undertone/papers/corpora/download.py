"""Downloads a corpus file, and checks beforehand that it can be had."""

import tarfile
import zipfile
from pathlib import Path

from undertone.papers.corpora.sources import Source

TIMEOUT_SECONDS = 60
PROBE_SECONDS = 15
ARCHIVE_CHECKS = {".zip": zipfile.is_zipfile, ".bz2": tarfile.is_tarfile}


def download(source: Source, destination: Path) -> None:
    """Download a file, leaving either all of it, checked, or nothing.

    Args:
        source: The published file.
        destination: Where to put it.

    Raises:
        InputError: It could not be had. The message says where to get it and where to put it.
    """
    import pooch  # planning a run imports this module

    fetch = pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(source.url, source.sha256, destination.name, destination.parent, None, fetch)
        # With no checksum to catch it, an error page would pass for the archive from now on.
        is_archive = ARCHIVE_CHECKS.get(destination.suffix)
        if is_archive and not is_archive(destination):
            destination.unlink()
            raise ValueError("the server sent something other than the archive")
    except (OSError, ValueError) as error:
        raise source.unavailable(destination, error) from error


def obstacle(source: Source, data_dir: Path) -> str | None:
    """Ask a file's server whether it can be downloaded, by GET, as figshare's storage refuses HEAD.

    Args:
        source: The published file.
        data_dir: The data folder, which the message names.

    Returns:
        A message that says why the download would fail, or None if the server offers the file.
    """
    import httpx2

    try:
        with httpx2.stream("GET", source.url, follow_redirects=True, timeout=PROBE_SECONDS) as got:
            cause = None if got.is_success else f"the server answers {got.status_code}"
    except httpx2.HTTPError as error:
        cause = repr(error)
    return cause and str(source.unavailable(data_dir / source.path, cause))
