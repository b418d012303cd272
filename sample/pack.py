"""Pack sample/source into archives in the publishers' formats: `python sample/pack.py`.

The archives carry the published ones' oddities, so that the sample exercises the readers. The
labels in the source of the threads become the sample's part of the threads study's layer.
"""

import html
import io
import json
import random
import tarfile
import tomllib
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from undertone.papers.threads.scheme import TAGS

SAMPLE = Path(__file__).parent
START = datetime(2020, 3, 2, 9, tzinfo=UTC)
DELETED = "(deleted)"
LAYER = SAMPLE.parent / "src/undertone/papers/threads/layer_labels/sample.csv"
# A post's labels are its sentiment's letter, its source's hops if not 1, and its tags' letters.
SENTIMENTS, TAG_LETTERS = {"n": "negative", "u": "neutral", "p": "positive"}, "cdeatsqr"


@dataclass(frozen=True)
class Post:
    post_id: int
    parent: "Post | None"
    time: datetime
    handle: str
    response: str
    evidence: str
    labels: str
    text: str


def main(out: Path = SAMPLE, layer: Path = LAYER) -> None:
    tweets, annotations = {}, ["# Model-labelled, in the form of PHEME's scheme annotations"]
    labels = [",".join(["post_id", "sentiment", "source_hops", *TAGS, "stratum", "weight"])]
    for source in sorted((SAMPLE / "source" / "pheme").glob("*.txt")):
        event, kind = source.stem.split(".")
        written = source.read_text(encoding="utf-8").strip().split("\n\n")
        planted = _planted(event) if kind == "rumours" else ()
        for number, lines in enumerate([*written, *planted]):
            root, *replies = _thread(lines, random.Random(f"{source.stem} {number}"))
            folder = f"pheme-rnr-dataset/{event}/{kind}/{root.post_id}"
            tweets[f"{folder}/source-tweet/{root.post_id}.json"] = _tweet(root)
            for post in [root, *replies] if number % 5 == 0 else replies:
                tweets[f"{folder}/reactions/{post.post_id}.json"] = _tweet(post)
            if kind == "rumours":
                labels += map(_labels, [root, *replies])
            if kind == "rumours" and number < len(written):
                annotations += [_annotation(post, root, event) for post in [root, *replies]]
    layer.write_text("\n".join(labels) + "\n", encoding="utf-8")
    scheme = "pheme-rumour-scheme-dataset"
    _write_tar(out / "pheme" / "pheme-rnr-dataset.tar.bz2", tweets)
    _write_tar(
        out / "pheme" / f"{scheme}.tar.bz2",
        {f"{scheme}/annotations/en-scheme-annotations.json": "\n".join(annotations)},
    )
    _write_semeval(out / "semeval2016" / "stancedataset.zip")


def _planted(event: str) -> Iterator[str]:
    """Write an event's threads of stock phrases, as the lines of a source file."""
    stock = tomllib.loads((SAMPLE / "source/pheme/planted.toml").read_text(encoding="utf-8"))
    rng, (place, count) = random.Random(event), stock["events"][event].values()
    pick = random.Random(place).choice  # so that new wording changes no label
    authors = iter(rng.sample(range(10_000), 10_000))

    def line(depth: int, labels: str, text: str) -> str:
        return f"{'  ' * depth}local_{next(authors)} | - | - | {labels} | {text}"

    for _ in range(count):
        lines = [line(0, "uc", pick(stock["rumours"]).format(place, pick(stock["days"])))]
        for labels, move in rng.choices(list(stock["moves"].items()), k=stock["answers"]):
            lines.append(
                line(1, labels, f"{pick(move['phrases'])} {pick(stock['asides'])}.".strip())
            )
            chances = move["negative"], 0.7 * (1 - move["negative"]), 0.3 * (1 - move["negative"])
            for feeling in rng.choices(list(SENTIMENTS), chances, k=stock["replies"]):
                lines.append(line(2, feeling, pick(stock["feelings"][feeling])))
        yield "\n".join(lines)


def _labels(post: Post) -> str:
    """Write a row of the layer. Every reply of the sample is in it, and so has the weight 1."""
    tags = ",".join(str(int(letter in post.labels[1:])) for letter in TAG_LETTERS)
    hops = "".join(filter(str.isdigit, post.labels)) or "1"
    rest = f"{hops},{tags},all,1" if post.parent else f",{tags},parent,"
    return f"{post.post_id},{SENTIMENTS[post.labels[0]]},{rest}"


def _thread(lines: str, rng: random.Random) -> Iterator[Post]:
    """Each line is `handle | response | evidence | labels | text`, indented below its parent."""
    path: list[Post] = []
    post_id = rng.randrange(10**18, 2 * 10**18)
    for line in lines.splitlines():
        del path[(len(line) - len(line.lstrip())) // 2 :]
        parent = path[-1] if path else None
        time = (parent.time if parent else START) + timedelta(seconds=int(rng.lognormvariate(5, 1)))
        post_id += rng.randrange(1, 10**9)
        deleted = line.strip() == DELETED
        fields = ["someone", "", "", "", ""] if deleted else line.strip().split(" | ")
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
