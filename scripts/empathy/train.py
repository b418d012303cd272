"""Train one facet's classifier on EPITOME, and predict the test seekers' levels."""

from functools import partial
from pathlib import Path

from undertone.workflow.script import current_job

import torch

from undertone.models.local.training import ResumePoint
from undertone.papers.empathy.augmentation import augmented
from undertone.papers.empathy.classifier import (
    HISTORY,
    PREDICTIONS,
    BiEncoder,
    examples,
    predict,
    save_network,
    train,
)
from undertone.papers.empathy.settings import ClassifierSettings

with current_job() as job:
    facet, splits = job.wildcards.facet, job.read("splits")
    settings = ClassifierSettings(**job.params.settings)
    training, validation, test = (
        examples(splits, facet, s) for s in ("train", "validation", "test")
    )

    torch.manual_seed(job.rng(f"empathy_train/{facet}").integers(2**32))
    network = BiEncoder(job.token_encoder(job.params.encoder), settings.max_tokens)
    resume = ResumePoint(job.resume_path())
    augment = partial(augmented, facet) if settings.augment else None
    history = train(network, training, validation, settings, resume, augment)

    save_network(network, Path(job.output.weights))
    job.write("history", HISTORY, history.assign(facet=facet))
    job.write("predictions", PREDICTIONS, predict(network, test).assign(facet=facet))
    resume.clear()
