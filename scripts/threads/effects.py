"""Estimate each tag's average effect on later negativity, by the models and from the labels."""

from undertone.runtime.script import current_job

import pandas as pd

from undertone.threads.causal.effects import average_effects
from undertone.threads.causal.observational import ObservedEffects
from undertone.threads.causal.tables import EFFECTS, OVERLAP

with current_job() as job:
    posts, bootstrap = job.read("posts"), job.bootstrap("threads_effects")
    modelled = average_effects(job.read("post_effects"), posts, bootstrap)
    labelled = posts.merge(job.read_where("labels", "labeller"))
    observed = ObservedEffects(labelled, job.params.k, bootstrap).table()
    job.write("effects", EFFECTS, pd.concat([modelled, observed]))
    job.write("overlap", OVERLAP, observed.query("subgroup == 'all' and estimator != 'plain'"))
