"""The claims of arXiv 2606.13189."""

from undertone.report.study import Claim

CLAIMS = (
    Claim(
        "S1",
        "Raters agree on SICI.",
        "ordinal Krippendorff's α, against 0.667",
        "α = 0.771; pairwise Spearman 0.829, 0.853 and 0.884",
        lacks="a second rater, in `stance.more_raters`",
    ),
    Claim(
        "S2",
        "The index does not depend on its weights.",
        "Pearson's r with a reweighted index, against that of barely related dimensions",
        "r = 0.9996",
    ),
    Claim(
        "S3",
        "SICI predicts correctness better than surface features.",
        "the difference in AUC, within gold labels and targets",
        "it does",
    ),
    Claim(
        "S4",
        "A segmented fit beats a straight line.",
        "the gain in R² within gold labels and targets, less its mean under the bootstrap null",
        "it does",
    ),
    Claim(
        "S5",
        "At low SICI, models over-predict 'against'.",
        "the lesser of its excess over its gold share there, and over its share in the high regime",
        "they do",
    ),
    Claim(
        "S6",
        "At high SICI, predictions concentrate on 'none'.",
        "the lesser of its lead there over either stance, and over its share in the low regime",
        "they do",
    ),
    Claim(
        "S7",
        "The regimes persist across models.",
        "S6 for the model where it is weakest",
        "in four models",
        lacks="a second model in `stance.predictors`",
    ),
    Claim(
        "S8",
        "A high-SICI 'none' is more often wrong in SemEval than in VAST.",
        "the lesser difference in its error rate, with and without synthetic neutrals",
        "it is",
    ),
    Claim(
        "S9",
        "No method removes the high-SICI bottleneck.",
        "0.05 minus the best method's gain in accuracy there",
        "none of 15 does",
    ),
    Claim(
        "S10",
        "Methods trade false attribution for false abstention.",
        "the lesser of minus the two changes' correlation over methods, and their selectivity",
        "they do",
    ),
    Claim(
        "S11",
        "The regimes' boundaries move with the model.",
        "the largest shift of a breakpoint between two models that both have breakpoints",
        "stronger models move them",
        lacks="a second model in `stance.predictors`",
    ),
)
