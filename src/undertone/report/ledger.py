"""The ledger: a row for every claim, whether or not this run measured it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from undertone.report.study import Claim
from undertone.report.tables import CLAIMS, read_evidence
from undertone.report.verdict import Verdict, corrected, decide

SUBSTITUTED = " Substituted: "


@dataclass(frozen=True)
class Setup:
    """How a study's run differs from its paper's.

    Attributes:
        ran: Whether the study is among the run's `studies`.
        sample_data: Whether the run reads the bundled sample.
        substitutions: Each difference from the paper, in words.
        own_data: Whether the user's table took the place of the corpus.
    """

    ran: bool
    sample_data: bool
    substitutions: Sequence[str]
    own_data: bool = False

    @property
    def kind(self) -> str:
        """The ledger's `setup`: sample, substituted or reconstructed."""
        if self.sample_data and not self.own_data:
            return "sample"
        return "substituted" if self.substitutions else "reconstructed"


def study_ledger(
    study: str, claims: Sequence[Claim], evidence: pd.DataFrame | None, setup: Setup
) -> pd.DataFrame:
    """Give each of a study's claims its verdict, in a row for each subject and in at least one."""
    if evidence is not None and (stray := set(evidence.claim_id) - {c.claim_id for c in claims}):
        raise ValueError(f"evidence for claims that {study} does not have: {sorted(stray)}")
    rows = [asdict(claim) | row for claim in claims for row in _verdicts(claim, evidence, setup)]
    ledger = pd.DataFrame(rows, columns=list(CLAIMS.columns)).assign(study=study, setup=setup.kind)
    if setup.kind == "substituted":
        ledger["reason"] += f"{SUBSTITUTED}{'; '.join(setup.substitutions)}."
    return ledger


def is_decided(ledger: pd.DataFrame) -> pd.Series:
    """Say of each claim whether it holds or fails in at least one of its rows."""
    has_verdict = ledger.verdict.isin([Verdict.HOLDS, Verdict.FAILS])
    return has_verdict.groupby(ledger.claim_id, sort=False).any()


def _verdicts(
    claim: Claim, evidence: pd.DataFrame | None, setup: Setup
) -> Iterator[dict[str, Any]]:
    if not setup.ran:
        yield {"verdict": Verdict.NOT_RUN, "reason": "The study is not among this run's `studies`."}
        return
    if setup.own_data:
        yield {"verdict": Verdict.NOT_RUN, "reason": "The claim is not about the user's own data."}
        return
    rows = [] if evidence is None else read_evidence(evidence[evidence.claim_id == claim.claim_id])
    if not rows:
        reason = f"Needs {claim.lacks}." if claim.lacks else "The run gave no value for it."
        yield {"verdict": Verdict.NOT_RUN, "reason": reason}
    for row in corrected(rows):
        verdict, reason = decide(row)
        yield asdict(row) | {"verdict": verdict, "reason": f"{reason} {row.note}".strip()}
