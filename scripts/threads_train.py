from pathlib import Path

import torch
from job import current_job

from undertone.models.device import best_device
from undertone.models.resume import ResumePoint
from undertone.threads.forest import build_forest
from undertone.threads.networks.weights import save_model
from undertone.threads.prediction import predict
from undertone.threads.scheme import CROSS_PLATFORM, OWN
from undertone.threads.settings import LossSettings, NetworkSettings, TrainingSettings
from undertone.threads.splits import posts_of
from undertone.threads.tables import HISTORY, PREDICTIONS
from undertone.threads.training import train
from undertone.threads.variants import labels_for, loss_for, new_model

with current_job() as job:
    name, setting, seed = job.wildcards.model, job.wildcards.setting, int(job.wildcards.seed)
    posts, splits, embeddings = map(job.read, ["posts", "splits", "embeddings"])
    labels = labels_for(name, job.read("labels"), job.params.labeller)
    predicted = ["train", "validation", "test"] if setting == OWN else ["test", CROSS_PLATFORM]
    parts = [["train"], ["validation"], predicted]
    tables = [posts_of(posts, splits, setting, *part) for part in parts]
    training, validation, test = (
        build_forest(t, labels, embeddings).to(best_device()) for t in tables
    )

    torch.manual_seed(seed)
    encoder = None
    if job.params.encoder:
        from undertone.models.encoder import TokenEncoder  # transformers is slow to import

        encoder = job.load(TokenEncoder, job.params.encoder)
    network = NetworkSettings(**job.params.network)
    model = new_model(name, training.text.shape[1], job.params.window, network, encoder).to(
        best_device()
    )
    loss, schedule = (
        loss_for(name, LossSettings(**job.params.loss)),
        TrainingSettings(**job.params.training),
    )
    resume = ResumePoint(job.resume_path())
    history = train(model, training, validation, loss, schedule, job.params.encoder_rate, resume)

    run = {"model": name, "setting": setting, "seed": seed}
    save_model(model, name, Path(job.output.weights), job.params.reads)
    job.write("history", HISTORY, history.assign(**run))
    job.write("predictions", PREDICTIONS, predict(model, test, tables[-1].post_id).assign(**run))
    resume.clear()
