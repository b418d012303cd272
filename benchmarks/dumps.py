"""Reads generated Reddit comments from a .zst file, with the workflow's own rule."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from benchmarks.ratio import Ratio
from undertone.own.streams import zstd

COMMENTS, GROWTH, MOST_GIB = 100_000, 10, 4
PER_THREAD, WORDS_PER_COMMENT = 20, 32
POSTS = "results/sample/threads/posts.parquet"
# With these, a line has about the 40 fields and the kilobyte of a recent dump's.
UNREAD = {f"unread_field_{n}": [None, False, "a short value", [], {}][n % 5] for n in range(32)}


def measure() -> Iterator[Ratio]:
    (seconds, _), (more_seconds, gib) = (_read(n) for n in (COMMENTS, GROWTH * COMMENTS))
    work = f"reading {GROWTH * COMMENTS:,} comments from a .zst file"
    yield Ratio(work, f"{GROWTH} times the time for a tenth", GROWTH * seconds / more_seconds, 0.9)
    yield Ratio(work, f"{MOST_GIB} GiB", MOST_GIB / gib, 1)


def _read(comments: int) -> tuple[float, float]:
    """The job's seconds and peak memory, as its log gives them."""
    with tempfile.TemporaryDirectory() as folder:
        _write_dump(Path(folder, "RC_2026-01.zst"), comments)
        command = [POSTS, "--config", "own={threads: RC_2026-01.zst}"]
        subprocess.run(["undertone", *command], cwd=folder, check=True, stdout=sys.stderr)
        assert pq.read_metadata(Path(folder, POSTS)).num_rows == comments + comments // PER_THREAD
        log = Path(folder, "results/sample/logs/threads_own_posts.log").read_text()
    seconds, gib = map(float, re.findall(r"done in (\S+) s, with (\S+) GiB", log)[-1])
    print(f"{comments:,} comments: {seconds} s, {gib} GiB")
    return seconds, gib


def _write_dump(path: Path, comments: int) -> None:
    rng = np.random.default_rng(0)
    words = np.array(["".join(letters) for letters in rng.choice([*"abcdefghij"], (5000, 5))])
    threads, settings = comments // PER_THREAD, zstd.CompressionParameter
    as_pushshift = {settings.window_log: 31, settings.compression_level: 1}
    with zstd.open(path, "wt", options=as_pushshift) as dump:
        for n in range(comments):
            turn, thread = divmod(n, threads)  # a dump is in the order of time
            above = int(rng.integers(-1, turn))
            comment = {
                "id": f"c{n:x}",
                "parent_id": f"t1_c{above * threads + thread:x}"
                if above >= 0
                else f"t3_{thread:x}",
                "link_id": f"t3_{thread:x}",
                "author": f"user_{rng.integers(comments // 10)}",
                "created_utc": 1_767_225_600 + n,
                "subreddit": f"forum_{thread % 50}",
                "score": turn,
                "body": " ".join(words[rng.integers(len(words), size=WORDS_PER_COMMENT)]),
            }
            dump.write(json.dumps(comment | UNREAD) + "\n")
