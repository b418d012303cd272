from pathlib import Path

from undertone.runtime.script import current_job

import torch

from undertone.models.local.device import best_device
from undertone.models.local.resume import ResumePoint
from undertone.threads.forest import build_forest
from undertone.threads.networks.weights import save_model
from undertone.threads.prediction import predict
from undertone.threads.settings import LossSettings, NetworkSettings, TrainingSettings
from undertone.threads.splits import parts_of_a_run
from undertone.threads.tables import HISTORY, PREDICTIONS
from undertone.threads.training import train
from undertone.threads.variants import labels_for, loss_for, new_model

with current_job() as job:
    name, setting, seed = job.wildcards.model, job.wildcards.setting, int(job.wildcards.seed)
    posts, splits, embeddings = map(job.read, ["posts", "splits", "embeddings"])
    labels = labels_for(name, job.read("labels"), job.params.labeller)
    parts, device = parts_of_a_run(posts, splits, setting), best_device()
    training, validation, test = (build_forest(p, labels, embeddings).to(device) for p in parts)

    torch.manual_seed(seed)
    encoder = None
    if job.params.encoder:
        from undertone.models.local.encoder import TokenEncoder  # transformers is slow to import

        encoder = job.load(TokenEncoder, job.params.encoder)
    network = NetworkSettings(**job.params.network)
    model = new_model(name, training.text.shape[1], job.params.window, network, encoder).to(device)
    loss = loss_for(name, LossSettings(**job.params.loss))
    schedule, resume = TrainingSettings(**job.params.training), ResumePoint(job.resume_path())
    history = train(model, training, validation, loss, schedule, job.params.encoder_rate, resume)

    run = {"model": name, "setting": setting, "seed": seed}
    save_model(model, name, Path(job.output.weights), job.params.reads)
    job.write("history", HISTORY, history.assign(**run))
    job.write("predictions", PREDICTIONS, predict(model, test, parts[-1].post_id).assign(**run))
    resume.clear()
