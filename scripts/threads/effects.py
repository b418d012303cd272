"""Estimate each tag's average effect on later negativity, by C3T and from the labels alone."""

from undertone.runtime.script import current_job

import pandas as pd

from undertone.threads.causal.effects import average_effects
from undertone.threads.causal.observational import observed_effects
from undertone.threads.causal.tables import EFFECTS, OVERLAP

with current_job() as job:
    posts, bootstrap = job.read("posts"), job.bootstrap("threads_effects")
    modelled = average_effects(job.read("post_effects"), posts, bootstrap)
    observed = observed_effects(
        posts.merge(job.read_where("labels", "labeller")), job.params.k, bootstrap
    )
    job.write("effects", EFFECTS, pd.concat([modelled, observed]))
    job.write("overlap", OVERLAP, observed.query("subgroup == 'all' and estimator != 'plain'"))
