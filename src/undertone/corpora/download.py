"""Fetching a corpus file."""

import tarfile
import zipfile
from pathlib import Path

from undertone.corpora.sources import Source

TIMEOUT_SECONDS = 60
PROBE_SECONDS = 15
ARCHIVE_CHECKS = {".zip": zipfile.is_zipfile, ".bz2": tarfile.is_tarfile}


def download(source: Source, destination: Path) -> None:
    """Leave the whole, checked file at `destination`, or nothing."""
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
    """Why the download would fail. It asks by GET, as figshare's storage refuses a HEAD."""
    import httpx2

    try:
        with httpx2.stream("GET", source.url, follow_redirects=True, timeout=PROBE_SECONDS) as got:
            cause = None if got.is_success else f"the server answers {got.status_code}"
    except httpx2.HTTPError as error:
        cause = repr(error)
    return cause and str(source.unavailable(data_dir / source.path, cause))
