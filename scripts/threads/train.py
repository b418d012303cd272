"""Train one tree model on one split with one seed, and predict the test threads."""

from pathlib import Path
from typing import Any

from undertone.workflow.script import current_job

import pandas as pd

from undertone.models.local.training import ResumePoint
from undertone.papers.threads.analysis.scoring import PREDICTIONS
from undertone.papers.threads.networks.weights import save_model
from undertone.papers.threads.saved_model import thread_digests
from undertone.papers.threads.settings import RunSettings
from undertone.papers.threads.splits import train_validation_test
from undertone.papers.threads.training import HISTORY, train_variant
from undertone.papers.threads.variants import Variant


def _load_encoder() -> Any:
    return job.token_encoder(job.params.encoder)


with current_job() as job:
    name, setting, seed = job.wildcards.model, job.wildcards.setting, int(job.wildcards.seed)
    resume = ResumePoint(job.resume_path())
    parts = train_validation_test(job.read("posts"), job.read("splits"), setting)
    model, history, predictions = train_variant(
        Variant(**job.params.variant),
        parts,
        job.read("labels"),
        job.read("embeddings"),
        RunSettings(**job.params.settings),
        seed=seed,
        targets=job.read("targets"),
        load_encoder=_load_encoder if job.params.encoder else None,
        resume=resume,
    )
    run = {"model": name, "setting": setting, "seed": seed}
    seen = thread_digests(pd.concat(parts[:2]))
    save_model(model, name, Path(job.output.weights), job.params.text_input, seen)
    job.write("history", HISTORY, history.assign(**run))
    job.write("predictions", PREDICTIONS, predictions.assign(**run))
    resume.clear()
