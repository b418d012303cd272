"""Assemble the pairs of replies for the fine, matched and negative controls."""

from undertone.workflow.script import current_job

import pandas as pd

from undertone.papers.empathy.pairs import PAIRS, decoy_pairs, matched_pairs, written_pairs

with current_job() as job:
    held_out = job.read("splits").query("split == 'test'")
    matched = matched_pairs(held_out, job.params.most, job.rng("empathy_pairs"))
    decoys = decoy_pairs(job.rng("empathy_decoys"))
    job.write("pairs", PAIRS, pd.concat([written_pairs(), matched, decoys], ignore_index=True))
