"""Predict the user's posts with a C3T model that an earlier run saved."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.models.local.device import best_device
from undertone.papers.threads.analysis.scoring import PREDICTIONS
from undertone.papers.threads.forest import build_forest
from undertone.papers.threads.networks.c3t import C3T
from undertone.papers.threads.networks.weights import load_as
from undertone.papers.threads.prediction import predict
from undertone.papers.threads.scheme import OWN

with current_job() as job:
    posts, device = job.read("posts"), best_device()
    forest = build_forest(posts, job.read_where("labels", "labeller"), job.read("embeddings"))
    model = load_as(C3T, Path(job.input.threads_model)).to(device)
    rows = predict(model, forest.to(device), posts.post_id)
    run = {"model": "c3t", "setting": OWN, "seed": int(job.wildcards.seed)}
    job.write("predictions", PREDICTIONS, rows.assign(**run))
