"""Reads generated Reddit comments from a .zst file, with the workflow's own rule."""

import json
import os
import random
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from benchmarks.ratio import Ratio
from benchmarks.release import run_undertone
from undertone.inputs.tables.streams import zstd

COMMENTS, GROWTH, MOST_GIB = 100_000, 10, 4
PER_THREAD, WORDS_PER_COMMENT = 20, 32
POSTS = "results/sample/threads/posts.parquet"
# With these, a line has about the 40 fields and the kilobyte of a recent dump's.
UNREAD = {f"unread_field_{n}": [None, False, "a short value", [], {}][n % 5] for n in range(32)}


def measure() -> Iterator[Ratio]:
    sizes = 1_000, COMMENTS, GROWTH * COMMENTS
    (start_up, _), (seconds, _), (more_seconds, gib) = map(_read, sizes)
    growth = (more_seconds - start_up) / (seconds - start_up)
    work = f"reading {GROWTH * COMMENTS:,} comments from a .zst file"
    yield Ratio(work, f"{GROWTH} times the time for a tenth", GROWTH / growth, 0.9)
    yield Ratio(work, f"{MOST_GIB} GiB", MOST_GIB / gib, 1)


def _read(comments: int) -> tuple[float, float]:
    """The command's seconds of CPU time, which a busy machine moves least, and its job's memory."""
    with tempfile.TemporaryDirectory() as folder:
        _write_dump(Path(folder, "RC_2026-01.zst"), comments)
        settings, before = ["preset=sample", "own={threads: RC_2026-01.zst}"], sum(os.times()[2:4])
        run_undertone(Path(), folder, POSTS, "--config", *settings, "name=sample")
        seconds = sum(os.times()[2:4]) - before
        assert pq.read_metadata(Path(folder, POSTS)).num_rows == comments + comments // PER_THREAD
        log = Path(folder, "results/sample/logs/threads_own_posts.log").read_text()
    gib = float(re.findall(r"with (\S+) GiB", log)[-1])
    print(f"{comments:,} comments: {seconds:.1f} s of CPU time, {gib} GiB")
    return seconds, gib


def _write_dump(path: Path, comments: int) -> None:
    rng, unread = random.Random(0), json.dumps(UNREAD)[1:]
    words = ["".join(rng.choices("abcdefghij", k=5)) for _ in range(5000)]
    threads, settings = comments // PER_THREAD, zstd.CompressionParameter
    as_pushshift = {settings.window_log: 31, settings.compression_level: 1}
    with zstd.open(path, "wt", options=as_pushshift) as dump:
        for n in range(comments):
            turn, thread = divmod(n, threads)  # a dump is in the order of time
            above, link = rng.randrange(-1, turn), f"t3_{thread:x}"
            comment = {
                "id": f"c{n:x}",
                "parent_id": f"t1_c{above * threads + thread:x}" if above >= 0 else link,
                "link_id": link,
                "author": f"user_{rng.randrange(comments // 10)}",
                "created_utc": 1_767_225_600 + n,
                "subreddit": f"forum_{thread % 50}",
                "score": turn,
                "body": " ".join(rng.choices(words, k=WORDS_PER_COMMENT)),
            }
            dump.write(f"{json.dumps(comment)[:-1]}, {unread}\n")
