import hashlib

import pytest
from support import SAMPLE
from support.server import serving

from undertone.errors import InputError
from undertone.papers.sources import BY_PATH, Source, download

ARCHIVE = (SAMPLE / "semeval2016" / "stancedataset.zip").read_bytes()
SHA256 = hashlib.sha256(ARCHIVE).hexdigest()


@pytest.mark.parametrize("sha256", [SHA256, None])
def test_a_download_arrives_whole(tmp_path, sha256):
    with serving(ARCHIVE) as url:
        download(Source("a.zip", url, "CC BY", sha256), tmp_path / "corpus" / "a.zip")
    assert (tmp_path / "corpus" / "a.zip").read_bytes() == ARCHIVE


@pytest.mark.parametrize(
    ("reply", "sha256"),
    [
        ({"body": b"gone", "status": 404}, None),
        ({"body": ARCHIVE[:99], "promised": len(ARCHIVE)}, None),
        ({"body": b"<html>Please sign in</html>"}, None),
        ({"body": ARCHIVE + b" "}, SHA256),
    ],
    ids=["not found", "cut short", "a web page", "another checksum"],
)
def test_a_failure_gives_address_path_and_terms_and_leaves_nothing(tmp_path, reply, sha256):
    with serving(**reply) as url, pytest.raises(InputError) as raised:
        download(Source("a.zip", url, "CC BY", sha256), tmp_path / "a.zip")
    assert all(part in str(raised.value) for part in (url, str(tmp_path / "a.zip"), "CC BY"))
    assert not list(tmp_path.iterdir())


def test_the_checksums_are_the_published_files(real_data):
    expected = {path: source.sha256 for path, source in BY_PATH.items() if source.sha256}
    found = {path: hashlib.sha256((real_data / path).read_bytes()).hexdigest() for path in expected}
    assert found == expected
