"""The frame of every script: `with current_job() as job`.

A script imports this module before any other, because torch, tqdm and the Hub's client read their
environment variables as they are imported. That import is also where a local job is handed over to
a fork (see `undertone.workflow.forking`), so whatever this module imports, every job waits for.
"""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from undertone.errors import ERROR_MARK, FULL_DISK, InputError, is_full_disk
from undertone.workflow.forking.client import hand_over

if TYPE_CHECKING:
    from undertone.workflow.job import Job

# Snakemake puts its description of the job here. A script that is run alone has none.
_GIVEN = getattr(sys.modules["__main__"], "snakemake", None)


@contextmanager
def current_job() -> Iterator["Job"]:
    """Run a script's body as a job, with its log, its GPUs and a record of what it made.

    An `InputError` or a full disk ends the process with a message, and without a traceback.

    Yields:
        The job that Snakemake started the script for. A script that is run alone gets the job that
        its command line names: see `undertone.workflow.plan`.
    """
    from undertone.workflow.gpus import restrict_gpus
    from undertone.workflow.job import Job, logging_to
    from undertone.workflow.reruns.records import JobRecords

    try:
        job = Job(snakemake := _GIVEN or _planned_alone())
        records = JobRecords(job.results)
        # A debugger needs the terminal, so a script that is run alone keeps its output there.
        with logging_to(Path(snakemake.log[0]), capture=bool(_GIVEN)), ExitStack() as held:
            restrict_gpus(snakemake.resources.gpu, held)
            if not _GIVEN:  # Snakemake would have done so
                for sentence in records.keep_edited(snakemake.output):
                    print(sentence)
            records.forget(snakemake.output)
            made_from = records.describe(snakemake.params, snakemake.input)
            yield job
            records.write(snakemake.output, made_from)
        gc.freeze()  # or Python spends a second taking torch apart before it exits
    except InputError as error:
        sys.exit(f"\n{ERROR_MARK}{error}\n")
    except Exception as error:
        if not is_full_disk(error):
            raise
        sys.exit(f"\n{ERROR_MARK}{FULL_DISK} ({error}).\n")


def _planned_alone() -> Any:
    from undertone.workflow.plan import plan_job

    return plan_job(Path(sys.argv[0]), sys.argv[1:])


def _prepare_process(snakemake: Any) -> None:
    gc.set_threshold(50_000)  # imports make a million objects, and none of them is garbage
    if not sys.stderr.isatty():
        os.environ.setdefault("TQDM_MININTERVAL", "60")  # in a file, every redrawn bar stays
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # large tensors cost fewer page faults
    if not snakemake.resources.gpu:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""  # before any import can look for a GPU
    # The rule `weights` has fetched the files, and a compute node may have no network to wait for.
    # If the Hub's cache has been emptied since, the job fetches them itself.
    notes = snakemake.input.get("downloaded") or []
    if notes and all(Path(Path(note).read_text("utf-8")).is_dir() for note in notes):
        os.environ["HF_HUB_OFFLINE"] = "1"
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # or it warns that it is offline


if _GIVEN:
    _prepare_process(_GIVEN)
    # Snakemake's `benchmark:` measures the process that it started.
    if (_preload := _GIVEN.resources.get("preload")) and _GIVEN.bench_iteration is None:
        hand_over(_preload)
