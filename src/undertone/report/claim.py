"""A paper's claim, as a study declares it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Claim:
    """A proposition from a paper.

    Attributes:
        claim_id: A short name that no other study uses, such as "S3".
        claim: The proposition, as a sentence.
        statistic: What is measured to test it.
        paper_finding: What the paper found.
        lacks: What a run that has no value for it would need.
    """

    claim_id: str
    claim: str
    statistic: str
    paper_finding: str
    lacks: str | None = None
