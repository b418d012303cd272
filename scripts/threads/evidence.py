"""Compute the statistic and the controls behind each of the paper's claims."""

from undertone.runtime.script import current_job

from undertone.report.evidence import evidence_table
from undertone.report.tables import EVIDENCE
from undertone.threads.analysis.effect_claims import EffectClaims
from undertone.threads.analysis.model_claims import ModelClaims
from undertone.threads.causal.effects import PostEffects

with current_job() as job:
    quality = job.read_where("label_quality", "labeller")
    bootstrap = job.bootstrap("threads_evidence")
    models = ModelClaims(job.read("graded"), quality, job.params.baselines, bootstrap)
    by_post = PostEffects(job.read_where("post_effects", "k"), job.read("posts"), bootstrap)
    effects = EffectClaims(by_post, job.read_where("effects", "k"), quality, job.read("planted"))
    job.write("evidence", EVIDENCE, evidence_table([*models.evidence(), *effects.evidence()]))
