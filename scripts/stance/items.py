"""Collect the test items of SemEval-2016 and VAST, sample them, and set training items aside."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.inputs.items.reader import ITEMS
from undertone.papers.stance.corpora import read_vast_train
from undertone.papers.stance.items import (
    SAMPLE,
    TRAINING,
    collect_items,
    sample_items,
    training_items,
)

with current_job() as job:
    semeval = job.read("semeval")
    items = collect_items(semeval, job.read("vast"))
    job.write("test_items", ITEMS, items)
    job.write("sample", SAMPLE, sample_items(items, job.params.per_corpus, job.rng("stance_items")))
    vast_train = read_vast_train(Path(job.input.vast_train[0])) if job.input.vast_train else None
    job.write("training", TRAINING, training_items(semeval, vast_train, items))
