"""Fetching a corpus file."""

import tarfile
import zipfile
from pathlib import Path

import pooch

from undertone.corpora.sources import Source

TIMEOUT_SECONDS = 60
ARCHIVE_CHECKS = {".zip": zipfile.is_zipfile, ".bz2": tarfile.is_tarfile}


def download(source: Source, destination: Path) -> None:
    """Leave the whole, checked file at `destination`, or nothing."""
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
