from pathlib import Path

import torch
from job import current_job

from undertone.models.device import best_device
from undertone.threads.forest import build_forest
from undertone.threads.networks.weights import MODELS, save_model
from undertone.threads.prediction import predict
from undertone.threads.settings import LossSettings, NetworkSettings, TrainingSettings
from undertone.threads.splits import posts_of
from undertone.threads.tables import HISTORY, PREDICTIONS
from undertone.threads.training import train

with current_job() as job:
    run = {
        "model": job.wildcards.model,
        "setting": job.wildcards.setting,
        "seed": int(job.wildcards.seed),
    }
    posts, splits, labels, embeddings = map(job.read, ["posts", "splits", "labels", "embeddings"])
    parts = [posts_of(posts, splits, run["setting"], s) for s in ("train", "validation", "test")]
    device = best_device()
    training, validation, test = (build_forest(p, labels, embeddings).to(device) for p in parts)

    torch.manual_seed(run["seed"])
    network = NetworkSettings(**job.params.network)
    model = MODELS[run["model"]](training.text.shape[1], job.params.window, network).to(device)
    loss, schedule = LossSettings(**job.params.loss), TrainingSettings(**job.params.training)
    history = train(model, training, validation, loss, schedule)

    save_model(model, run["model"], Path(job.output.weights))
    job.write("history", HISTORY, history.assign(**run))
    job.write("predictions", PREDICTIONS, predict(model, test, parts[-1].post_id).assign(**run))
