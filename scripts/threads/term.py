"""Measure how far a tag moves C3T's prediction, with the counterfactual term and without it."""

from pathlib import Path

from undertone.workflow.script import current_job

import pandas as pd

from undertone.models.local.device import best_device
from undertone.papers.threads.causal.term import COUNTERFACTUAL_TERM, observed_deltas
from undertone.papers.threads.forest import build_forest
from undertone.papers.threads.networks.c3t import C3T
from undertone.papers.threads.networks.weights import load_as
from undertone.papers.threads.splits import posts_of

with current_job() as job:
    posts = posts_of(job.read("posts"), job.read("splits"), job.params.setting, "validation")
    labels, device = job.read_where("labels", "labeller"), best_device()
    forest = build_forest(posts, labels, job.read("embeddings")).to(device)
    rows = [
        {"model": name, "seed": seed}
        | observed_deltas(load_as(C3T, Path(path)).to(device), forest, job.params.gamma)
        for (name, seed), path in zip(job.params.runs, job.input.weights, strict=True)
    ]
    job.write("counterfactual_term", COUNTERFACTUAL_TERM, pd.DataFrame(rows))
