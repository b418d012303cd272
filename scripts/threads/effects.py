"""Estimate each tag's average effect on later negativity, by the models and from the labels."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.papers.threads.causal.effects import EFFECTS, OVERLAP, average_effects
from undertone.papers.threads.causal.observed import ObservedEffects

with current_job() as job:
    posts, bootstrap = job.read("posts"), job.bootstrap("threads_effects")
    modelled = average_effects(job.read("post_effects"), posts, bootstrap)
    labelled = posts.merge(job.read_where("labels", "labeller"))
    observed = ObservedEffects(labelled, job.params.k, bootstrap).table()
    job.write("effects", EFFECTS, pd.concat([modelled, observed]))
    job.write("overlap", OVERLAP, observed.query("subgroup == 'all' and estimator != 'plain'"))
