"""Force each tag on and off at every held-out post, and record a model's effects and sources."""

from pathlib import Path

from undertone.workflow.script import current_job

from undertone.models.local.device import best_device
from undertone.papers.threads.causal.counterfactuals import post_effects
from undertone.papers.threads.causal.effects import POST_EFFECTS
from undertone.papers.threads.forest import build_forest
from undertone.papers.threads.networks.c3t import C3T
from undertone.papers.threads.networks.forecast import ForecastingC3T
from undertone.papers.threads.networks.weights import load_as
from undertone.papers.threads.prediction import ATTRIBUTIONS, attributions
from undertone.papers.threads.saved_model import SEEN
from undertone.papers.threads.scheme import CROSS_PLATFORM
from undertone.papers.threads.splits import posts_of
from undertone.papers.threads.variants import FORECASTER

with current_job() as job:
    held_out = "validation", "test", CROSS_PLATFORM
    posts = posts_of(job.read("posts"), job.read("splits"), job.params.setting, *held_out, SEEN)
    labels, device = job.read_where("labels", "labeller"), best_device()
    forest = build_forest(posts, labels, job.read("embeddings")).to(device)
    forecasts = job.params.estimator == FORECASTER
    model = load_as(ForecastingC3T if forecasts else C3T, Path(job.input.weights)).to(device)
    effects = post_effects(model, forest, posts, job.params.k, others_only=forecasts)
    # The threads that a saved model has learnt from get their sources alone.
    effects = effects[~effects.thread_id.isin(posts.thread_id[posts.split == SEEN])]
    run = {"estimator": job.params.estimator, "seed": int(job.wildcards.seed)}
    job.write("effects", POST_EFFECTS, effects.assign(**run))
    if not forecasts:
        job.write("attributions", ATTRIBUTIONS, attributions(model, forest, posts.post_id))
