"""Each corpus's files: where they are published, on what terms, and how they are downloaded."""

import os
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from undertone.errors import InputError

TIMEOUT_SECONDS = 60
PROBE_SECONDS = 15
ARCHIVE_CHECKS = {".zip": zipfile.is_zipfile, ".bz2": tarfile.is_tarfile}


@dataclass(frozen=True)
class Source:
    """A published file of a corpus.

    Attributes:
        path: Its place under the data folder.
        url: Where it is downloaded from.
        terms: Its terms of use, and its credit.
        sha256: Its checksum, or None where none is known.
        other_forms: What may be there in its place, such as the unpacked folder.
    """

    path: str
    url: str
    terms: str
    sha256: str | None = None
    other_forms: tuple[str, ...] = ()

    def locate(self, data_dir: Path) -> Path:
        """Return the form of the file that is in `data_dir`, or else the path to download to."""
        forms = [data_dir / path for path in (self.path, *self.other_forms)]
        return next((path for path in forms if path.exists()), forms[0])

    def unavailable(self, destination: Path, cause: object) -> InputError:
        """Return an error that says how to fetch the file to `destination`, and its `cause`."""
        return InputError(
            f"{destination} is missing, and could not be downloaded.\n"
            f"  Get it from: {self.url}\n"
            f"  Put it at:   {destination.absolute()}\n"
            f"  Its terms:   {self.terms}\n"
            f"  The cause:   {cause}"
        )

    def place_in(self, data_dir: Path) -> Path:
        """Locate the file while a run is planned, and check that a missing one can be written.

        Snakemake would otherwise fail on the folder later, and name no address.
        """
        if (path := self.locate(data_dir)).exists():
            return path
        folder = next(folder for folder in path.absolute().parents if folder.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise self.unavailable(path, f"{folder} is not a folder that can be written to")
        return path


def _github(repository: str, commit: str, path: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{path}"


def _epitome(name: str, sha256: str) -> Source:
    commit = "0e11f98901527550885dbf253bd2af92dbcec43b"
    url = _github("behavioral-data/Empathy-Mental-Health", commit, f"dataset/{name}")
    return Source(f"epitome/{name}", url, "non-commercial research (Sharma et al. 2020)", sha256)


def _pheme(name: str, figshare_file: int, *other_releases: str) -> Source:
    return Source(
        f"pheme/{name}.tar.bz2",
        f"https://ndownloader.figshare.com/files/{figshare_file}",
        "CC BY, and Twitter's terms (Zubiaga et al. 2016)",
        other_forms=(f"pheme/{name}", *other_releases),
    )


def _tweeteval(name: str, sha256: str) -> Source:
    commit = "4fbd22cd78421f05b1ecdb4fc5725bc7a7bd8f66"
    url = _github("cardiffnlp/tweeteval", commit, f"datasets/{name}")
    return Source(f"tweeteval/{name}", url, "each task's own (Barbieri et al. 2020)", sha256)


_TWEETEVAL_SHA256 = {
    "sentiment/val_text.txt": "e5b021e6fc45064c260b09814b803d8f56cada519c4d952d72f43d48a350a964",
    "sentiment/val_labels.txt": (
        "b4566926c72e2e4e2916c864def94e76c4cdde52446af2c7ba4fc2006e057e51"
    ),
    "sentiment/test_text.txt": "09a93a55c63fd93f97485ef7302889d7edb4091cd49733aa37da094f0bfa0675",
    "sentiment/test_labels.txt": (
        "6afb4afe9374d1f983bcf9a7c79b108d0f37fdf020a83f30488309bed215db9d"
    ),
    "offensive/train_text.txt": (
        "78a7a32e38b10af7d8970b008bf17f661c8d0a90dad145fa0fa6a944669650db"
    ),
    "offensive/train_labels.txt": (
        "c0b7d6ebdaa4ebcf6fc557ef1e775d92eda160218a0e3b1dd48eb8234dc892a6"
    ),
    "offensive/test_text.txt": "25b08c3333c26190f1023961c4508ec9aab24d4722b1a3ea7a6040724c120547",
    "offensive/test_labels.txt": (
        "41d05a7aa0b01f5dafab21b95adb4f979cb4226c046ff315702774d10dac1605"
    ),
    "irony/train_text.txt": "a888125a44f7dfaa25b026318748d0e62cc9a300d20f66eafd62011a19eaea23",
    "irony/train_labels.txt": "fc69e6106c0f1f433a91536e08f83c71a391d7b219f7684d42f243a8089af77d",
    "irony/test_text.txt": "53103da934a7308eee82f05f2a9781a8ea3e88604fdc1e02d3101108505c64be",
    "irony/test_labels.txt": "08e2095e1725e74907a380614c220204e356bb46e3e8c93deb74e83e5b15ab38",
}

# Read where they are present, and never downloaded.
PHEME_VERACITY = ("pheme/PHEME_veracity.tar.bz2", "pheme/all-rnr-annotated-threads")
RUMOUREVAL = ("rumoureval/rumoureval-2019-test-data.zip", "rumoureval/rumoureval-2019-test-data")
RUMOUREVAL_KEY = ("rumoureval/final-eval-key.json",)
VAST_TRAIN = ("vast/vast_train.csv",)


def if_present(data_dir: Path, forms: tuple[str, ...]) -> list[Path]:
    """Return a list of the first of `forms` that is in `data_dir`, or an empty list."""
    return [data_dir / form for form in forms if (data_dir / form).exists()][:1]


SOURCES: dict[str, tuple[Source, ...]] = {
    "epitome": (
        _epitome(
            "emotional-reactions-reddit.csv",
            "225b28ffdc257f8a997d557eb937e78b68235e6203c87c7e2203d00fef8545cc",
        ),
        _epitome(
            "interpretations-reddit.csv",
            "2cedbe4252c919d22a6f46685afa16d3192a91e3306c2d4a386be12a30ad3f29",
        ),
    ),
    "esconv": (
        Source(
            "esconv/FailedESConv.json",
            _github(
                "thu-coai/Emotional-Support-Conversation",
                "f262d062ad74cb39b17ea476facc81568ddcba24",
                "FailedESConv.json",
            ),
            "CC BY-NC (Liu et al. 2021)",
            "d21bad5409d88ecbca18abfee26a8c188d09c34b03962cb53a4c30d8de95b279",
            other_forms=("esconv/ESConv.json",),
        ),
    ),
    "semeval2016": (
        Source(
            "semeval2016/stancedataset.zip",
            "http://alt.qcri.org/semeval2016/task6/data/uploads/stancedataset.zip",
            "research, no redistribution (Mohammad et al. 2016)",
            other_forms=("semeval2016/StanceDataset", "semeval2016/stancedataset"),
        ),
    ),
    "vast": (
        Source(
            "vast/vast_test.csv",
            _github(
                "emilyallaway/zero-shot-stance",
                "e7c4775182b184730f350995f8260579c9e066fe",
                "data/VAST/vast_test.csv",
            ),
            "none stated (Allaway and McKeown 2020)",
            "32931d3390c5bf71fcfbb98e517ae38a11388d4258afbb5b0d612a6211335cec",
        ),
    ),
    "pheme": (_pheme("pheme-rnr-dataset", 6453753, *PHEME_VERACITY),),
    "pheme_scheme": (_pheme("pheme-rumour-scheme-dataset", 4988998),),
    "tweeteval": tuple(_tweeteval(name, sha256) for name, sha256 in _TWEETEVAL_SHA256.items()),
}
READ_BY = {
    **dict.fromkeys(["epitome", "esconv"], "empathy"),
    **dict.fromkeys(["semeval2016", "vast"], "stance"),
    **dict.fromkeys(["pheme", "pheme_scheme", "tweeteval"], "threads"),
}
BY_PATH = {source.path: source for sources in SOURCES.values() for source in sources}


def reader_of(corpus: str) -> str:
    """Name a corpus's `Corpus`, as `module:NAME`."""
    return f"undertone.papers.{READ_BY[corpus]}.corpora:{corpus.upper()}"


def download(source: Source, destination: Path) -> None:
    """Download a file, leaving all of it, checked, or nothing. An error says where to get it."""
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
    """Say why a file's download would fail, or give None if its server offers it."""
    import httpx2

    try:  # by GET, as figshare's storage refuses HEAD
        with httpx2.stream("GET", source.url, follow_redirects=True, timeout=PROBE_SECONDS) as got:
            cause = None if got.is_success else f"the server answers {got.status_code}"
    except httpx2.HTTPError as error:
        cause = repr(error)
    return cause and str(source.unavailable(data_dir / source.path, cause))
