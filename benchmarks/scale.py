"""Each study's steps without a model, at the real size and at ten times that.

The tables of a finished sample run are copied under new ids, and the workflow's own rules are run
on them. So what a model made is there, and no model is loaded.
"""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks.ratio import Ratio
from benchmarks.release import run_undertone
from undertone.storage import read_table

SAMPLE = Path("results/sample")
DRAWS = 200
GROWTH, MOST_GIB, NOTICEABLE_SECONDS = 10, 8, 3
POST_IDS = ("post_id", "thread_id", "parent_id", "source_id", "ancestor_id", "text_id")
# Copies for the real size: 100 prompts and 200 items a facet; 4,032 items; 100,000 posts.
COPIES = {
    "empathy": {"prompt_id": 8, "generation_id": 8, "item_id": 4, "row": 21, "seeker_id": 21},
    "stance": dict.fromkeys(["item_id", "post_id"], 42),
    "threads": dict.fromkeys(POST_IDS, 206),
}
CORPORA = {"empathy": ["epitome"], "stance": ["semeval2016", "vast"], "threads": ["pheme"]}
FIXED = {"examples", "teacher", "checks"}  # what teaches the labeller does not grow with the posts
# They draw what the models are shown, so they run after the steps that read the models' answers.
DRAWING = {
    "empathy": ["items", "splits", "pairs", "prompts"],
    "stance": ["items"],
    "threads": ["posts", "splits", "labeller_examples"],
}
TREE_MODELS = {
    f"threads_{step}"
    for step in ("train", "counterfactuals", "forecast_counterfactuals", "planted")
}


def measure() -> Iterator[Ratio]:
    if not (SAMPLE / "report.html").exists():
        sys.exit("This benchmark enlarges the sample's results. Make them first: ./run.sh")
    for study in COPIES:
        real, large = (_run(study, times) for times in (1, GROWTH))
        print(real.join(large, rsuffix=f" at {GROWTH}×").to_string())
        work = f"{study} at {GROWTH} times the real size, {DRAWS:,} draws"
        slow = large.seconds >= NOTICEABLE_SECONDS
        worst = (GROWTH * real.seconds / large.seconds)[slow]
        total = GROWTH * real.seconds.sum() / large.seconds.sum()
        yield Ratio(work, f"{GROWTH} times the time", total, 1)
        yield Ratio(work, f"the same for its worst step, {worst.idxmin()}", worst.min())
        yield Ratio(
            work, f"{GROWTH} times the memory", GROWTH * real.gib.max() / large.gib.max(), 1
        )
        yield Ratio(work, f"{MOST_GIB} GiB", MOST_GIB / large.gib.max(), 1)


def _run(study: str, times: int) -> pd.DataFrame:
    """Each job's seconds and peak memory, as its log gives them."""
    with tempfile.TemporaryDirectory() as folder:
        results = shutil.copytree(SAMPLE, Path(folder, "results/sample"))
        shutil.rmtree(results / "logs")
        corpora = [results / "corpora" / f"{name}.parquet" for name in CORPORA[study]]
        for path in [*corpora, *(results / study).rglob("*.parquet")]:
            if path.stem not in FIXED:
                _enlarge(path, {column: times * n for column, n in COPIES[study].items()})
        planned = _snakemake(folder, [study, "--dry-run", "--forceall"], [])
        jobs = re.findall(r"^rule (\w+):.*?^    resources: (.*?)$", planned, re.M | re.S)
        rules = {
            rule for rule, needs in jobs if rule.startswith(study) and "batch_size" not in needs
        }
        drawing = [f"{study}_{step}" for step in DRAWING[study]]
        following = sorted(rules - TREE_MODELS - {*drawing})
        _snakemake(folder, [study, "--forceall", "--allowed-rules", *following], [])
        _snakemake(folder, [*drawing, "--forceall", "--allowed-rules", *drawing], [])
        if study == "threads":  # the way in which a million posts would come
            posts = read_table(results / "threads/posts.parquet")
            posts[["post_id", "parent_id", "text", "time", "event"]].to_csv(
                Path(folder, "own.csv"), index=False
            )
            _snakemake(folder, ["results/sample/threads/posts.parquet"], ["own={threads: own.csv}"])
        logs = {
            str(log.relative_to(results / "logs").with_suffix("")): log.read_text()
            for log in results.glob("logs/**/*.log")
        }
    found = pd.Series(logs).str.extract(r"done in (?P<seconds>\S+) s, with (?P<gib>\S+) GiB")
    return found.astype(float).sort_index()


def _snakemake(folder: str, arguments: Sequence[str], settings: Sequence[str]) -> str:
    fixed = ["preset=sample", "name=sample", f"bootstrap_draws={DRAWS}"]
    return run_undertone(Path(), folder, *arguments, "--config", *fixed, *settings)


def _enlarge(path: Path, copies: dict[str, int]) -> None:
    rows = pq.read_table(path)
    if ids := [column for column in copies if column in rows.column_names]:
        # Beside the posts' embeddings lie those of the labeller's examples, which do not grow.
        posts = pq.read_table(SAMPLE / "threads/posts.parquet")["post_id"]
        growing = rows.filter(pc.is_in(rows["text_id"], posts)) if "text_id" in ids else rows
        more = (_renamed(growing, ids, copy) for copy in range(1, copies[ids[0]]))
        pq.write_table(pa.concat_tables([rows, *more]), path, compression="zstd")


def _renamed(rows: pa.Table, ids: Sequence[str], copy: int) -> pa.Table:
    for name in ids:
        field, old = rows.schema.field(name), rows[name]
        if pa.types.is_integer(field.type):
            new = pc.add(old, copy * 10**6)
        else:
            new = pc.binary_join_element_wise(
                old, pa.scalar(str(copy), field.type), pa.scalar("~", field.type)
            )
        rows = rows.set_column(rows.schema.get_field_index(name), field, new)
    return rows
