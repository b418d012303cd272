from undertone.runtime.script import current_job

from undertone.report.evidence import evidence_table
from undertone.report.tables import EVIDENCE
from undertone.stance.analysis.evidence import (
    OnTheIndex,
    rater_agreement,
    trade_off,
    weight_independence,
)
from undertone.stance.analysis.outcomes import without_own_systems

with current_job() as job:
    index = OnTheIndex(job.read("controls"), job.params.rater, job.read("regimes"))
    names = ["fits", "abstention", "best_methods", "proxies", "errors"]
    fits, abstention, methods, proxies, errors = (without_own_systems(job.read(n)) for n in names)
    evidence = [
        *rater_agreement(job.read("agreement")),
        *weight_independence(
            job.read("sample"), job.read("ratings"), job.bootstrap("stance_evidence")
        ),
        *index.lead_over_surface(proxies),
        *index.bends(fits),
        *index.excess_of_against(errors),
        *index.rise_of_none(abstention, fits),
        *index.gap_between_corpora(abstention),
        *index.bottleneck(methods),
        *trade_off(methods),
    ]
    job.write("evidence", EVIDENCE, evidence_table(evidence))
