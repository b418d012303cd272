"""The claims of arXiv 2606.13189."""

from undertone.report.ledger import Claim

REGIMES = "cross-fitted regimes and the rater's control"
METHODS = "the 15 intervention methods"

CLAIMS = (
    Claim(
        "S1",
        "Raters agree on SICI.",
        "ordinal Krippendorff's α, against 0.667",
        "α = 0.771; pairwise Spearman 0.829, 0.853 and 0.884",
        lacks="more raters and their agreement",
    ),
    Claim(
        "S2",
        "The index does not depend on its weights.",
        "Pearson's r with a reweighted index",
        "r = 0.9996",
    ),
    Claim(
        "S3",
        "SICI predicts correctness better than surface features.",
        "the difference in cross-validated AUC",
        "it does",
        lacks="the surface proxies and the rater's control",
    ),
    Claim(
        "S4",
        "A segmented fit beats a straight line.",
        "the gain in fit, against its bootstrap null",
        "it does",
        lacks="the bootstrap test of the breakpoints and the rater's control",
    ),
    Claim(
        "S5",
        "At low SICI, models over-predict 'against'.",
        "its predicted share minus its gold share, in the low regime",
        "they do",
        lacks=REGIMES,
    ),
    Claim(
        "S6",
        "At high SICI, predictions concentrate on 'none'.",
        "its share in the high regime minus that in the low one",
        "they do",
        lacks=REGIMES,
    ),
    Claim(
        "S7",
        "The regimes persist across models.",
        "S6 for the model where it is weakest",
        "in four models, of which the stronger move the boundaries",
        lacks=REGIMES,
    ),
    Claim(
        "S8",
        "A high-SICI 'none' is more often wrong in SemEval than in VAST.",
        "the difference in its error rate",
        "it is",
        lacks=REGIMES,
    ),
    Claim(
        "S9",
        "No method removes the high-SICI bottleneck.",
        "0.05 minus the best method's gain in accuracy there",
        "none of 15 does",
        lacks=METHODS,
    ),
    Claim(
        "S10",
        "Methods trade false attribution for false abstention.",
        "minus the correlation of the two changes over methods",
        "they do",
        lacks=METHODS,
    ),
)
