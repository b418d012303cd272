"""Compute the statistic and the controls behind each of the paper's claims."""

from undertone.workflow.script import current_job

from undertone.papers.threads.analysis.effect_claims import EffectClaims
from undertone.papers.threads.analysis.model_claims import ModelClaims, term_control
from undertone.papers.threads.causal.effects import PostEffects
from undertone.report.tables import EVIDENCE, evidence_table
from undertone.report.verdict import Control

with current_job() as job:
    quality = job.read_where("label_quality", "labeller")
    bootstrap = job.bootstrap("threads_evidence")
    term = term_control(job.read("term")) if job.input.term else Control.NOT_RUN
    graded, baselines = job.read("graded"), job.params.baselines
    models = ModelClaims(graded, job.read("label_quality"), baselines, bootstrap, term)
    by_post = PostEffects(job.read_where("post_effects", "k"), job.read("posts"), bootstrap)
    effects = EffectClaims(by_post, job.read("effects"), quality, job.read("planted"))
    job.write("evidence", EVIDENCE, evidence_table([*models.evidence(), *effects.evidence()]))
