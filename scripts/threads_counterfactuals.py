from pathlib import Path

from job import current_job

from undertone.models.device import best_device
from undertone.threads.counterfactuals import post_effects
from undertone.threads.forest import build_forest
from undertone.threads.networks.weights import load_model
from undertone.threads.splits import posts_of
from undertone.threads.tables import POST_EFFECTS

with current_job() as job:
    posts = posts_of(job.read("posts"), job.read("splits"), "event_out", "test")
    forest = build_forest(posts, job.read("labels"), job.read("embeddings")).to(best_device())
    model = load_model(Path(job.input.weights)).to(best_device())
    effects = post_effects(model, forest, posts, job.params.k)
    job.write("effects", POST_EFFECTS, effects.assign(seed=int(job.wildcards.seed)))
