"""Pack sample/source into archives in the publishers' formats: `python sample/pack.py`.

The archives carry the published ones' oddities, so that the sample exercises the readers.
"""

import html
import io
import json
import random
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

SAMPLE = Path(__file__).parent
START = datetime(2020, 3, 2, 9, tzinfo=UTC)
DELETED = "(deleted)"


@dataclass(frozen=True)
class Post:
    post_id: int
    parent: "Post | None"
    time: datetime
    handle: str
    response: str
    evidence: str
    text: str


def main(out: Path = SAMPLE) -> None:
    tweets, annotations = {}, ["# Model-labelled, in the form of PHEME's scheme annotations"]
    for source in sorted((SAMPLE / "source" / "pheme").glob("*.txt")):
        event, kind = source.stem.split(".")
        for number, lines in enumerate(source.read_text(encoding="utf-8").strip().split("\n\n")):
            root, *replies = _thread(lines, random.Random(f"{source.stem} {number}"))
            folder = f"pheme-rnr-dataset/{event}/{kind}/{root.post_id}"
            tweets[f"{folder}/source-tweet/{root.post_id}.json"] = _tweet(root)
            for post in [root, *replies] if number % 5 == 0 else replies:
                tweets[f"{folder}/reactions/{post.post_id}.json"] = _tweet(post)
            if kind == "rumours":
                annotations += [_annotation(post, root, event) for post in [root, *replies]]
    scheme = "pheme-rumour-scheme-dataset"
    _write_tar(out / "pheme" / "pheme-rnr-dataset.tar.bz2", tweets)
    _write_tar(
        out / "pheme" / f"{scheme}.tar.bz2",
        {f"{scheme}/annotations/en-scheme-annotations.json": "\n".join(annotations)},
    )
    _write_semeval(out / "semeval2016" / "stancedataset.zip")


def _thread(lines: str, rng: random.Random) -> Iterator[Post]:
    """Each line is `handle | response | evidence | text`, two spaces deeper than its parent."""
    path: list[Post] = []
    post_id = rng.randrange(10**18, 2 * 10**18)
    for line in lines.splitlines():
        del path[(len(line) - len(line.lstrip())) // 2 :]
        parent = path[-1] if path else None
        time = (parent.time if parent else START) + timedelta(seconds=int(rng.lognormvariate(5, 1)))
        post_id += rng.randrange(1, 10**9)
        deleted = line.strip() == DELETED
        fields = ["someone", "", "", ""] if deleted else line.strip().split(" | ")
        path.append(Post(post_id, parent, time, *fields))
        if not deleted:
            yield path[-1]


def _tweet(post: Post) -> str:
    author, official = zlib.crc32(post.handle.encode()), post.handle[0].isupper()
    mention = f"@{post.parent.handle} " if post.parent else ""
    tweet = {
        "id_str": str(post.post_id),
        "in_reply_to_status_id_str": str(post.parent.post_id) if post.parent else None,
        "created_at": post.time.strftime("%a %b %d %H:%M:%S %z %Y"),
        "text": html.escape(mention + post.text, quote=False),
        "user": {
            "id_str": str(author),
            "screen_name": post.handle,
            "verified": official,
            "followers_count": author % (200_000 if official else 2000),
        },
    }
    return json.dumps(tweet)


def _annotation(post: Post, root: Post, event: str) -> str:
    annotation = {"event": event, "threadid": str(root.post_id), "tweetid": str(post.post_id)}
    annotation["responsetype-vs-source" if post.parent else "support"] = post.response
    if post.evidence != "-":
        annotation["evidentiality"] = post.evidence
    return json.dumps(annotation)


def _write_tar(path: Path, files: dict[str, str]) -> None:
    path.parent.mkdir(exist_ok=True)
    with tarfile.open(path, "w:bz2") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content := text.encode())
            archive.addfile(member, io.BytesIO(content))


def _write_semeval(path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for source in sorted((SAMPLE / "source" / "semeval").glob("*.csv")):
            content = source.read_text(encoding="utf-8").replace("\n", "\r").encode("latin-1")
            archive.writestr(zipfile.ZipInfo(f"StanceDataset/{source.name}"), content)
            archive.writestr(zipfile.ZipInfo(f"__MACOSX/StanceDataset/._{source.name}"), b"\0\5")


if __name__ == "__main__":
    main()
