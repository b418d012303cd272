"""Compute the statistic and the controls behind each of the paper's claims."""

from undertone.workflow.script import current_job

from undertone.papers.threads.analysis.effect_claims import EffectClaims
from undertone.papers.threads.analysis.model_claims import ModelClaims
from undertone.papers.threads.causal.effects import PostEffects
from undertone.report.tables import EVIDENCE, evidence_table

with current_job() as job:
    quality = job.read_where("label_quality", "labeller")
    bootstrap = job.bootstrap("threads_evidence")
    models = ModelClaims(
        job.read("graded"), job.read("label_quality"), job.params.baselines, bootstrap
    )
    by_post = PostEffects(job.read_where("post_effects", "k"), job.read("posts"), bootstrap)
    effects = EffectClaims(by_post, job.read("effects"), quality, job.read("planted"))
    job.write("evidence", EVIDENCE, evidence_table([*models.evidence(), *effects.evidence()]))
