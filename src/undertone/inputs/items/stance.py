"""What is particular to stance in a user's tables: its labels, and the columns of SICI."""

DIMENSIONS = (
    "visibility",
    "scope",
    "pragmatics",
    "knowledge",
    "context",
    "ambiguity",
    "polarity_gap",
)
MEASURES = ("sici", *DIMENSIONS)
NONE, UNRELATED = "none", "unrelated"
SPELLINGS = {
    "favor": "favor favour pro for support supports in_favor in_favour agree",
    "against": "against con contra anti oppose opposes disagree",
    NONE: "none neutral neither no_stance",
    UNRELATED: UNRELATED,
}
