"""The claims of arXiv 2608.24901."""

from undertone.report.ledger import Claim

CLAIMS = (
    Claim(
        "E1",
        "The facet is decodable after residualising.",
        "held-out residual d, against the 95th percentile under shuffled labels",
        "both facets, in all three models",
    ),
    Claim(
        "E2",
        "The instrument passes the coarse affective control.",
        "AUC of replies to emotional against neutral prompts, at least 0.65",
        "every instrument, with d of 2.6 or more",
    ),
    Claim(
        "E3",
        "The instrument passes the coarse cognitive control.",
        "AUC of replies to emotional against neutral prompts, at least 0.65",
        "GPT-4o for all models, the second judge for Gemma, the classifier for Llama and Gemma",
    ),
    Claim(
        "E4",
        "The judges agree on affect.",
        "Krippendorff's α, against 0.667",
        "0.70 to 0.84 between judges, at most 0.44 between judge and classifier",
        lacks="the agreement between two judges",
    ),
    Claim(
        "E5",
        "Steering rewrites the text.",
        "1 − cosine between steered and unsteered replies, against random directions",
        "it does",
        lacks="random directions and the text-change check",
    ),
    Claim(
        "E6",
        "Adding Resonance raises the classifier's affective score.",
        "the change from α=0 to +8, against 0 and random directions",
        "+0.29 in Qwen, 26% of the natural gap; in Llama at the raw peak only; negligible in Gemma",
        lacks="the EPITOME classifier and random directions",
    ),
    Claim(
        "E7",
        "The dose-response is ordered.",
        "the mean slope of the affective score on Resonance's α, times the strongest α",
        "in Qwen, by the classifier",
    ),
    Claim(
        "E8",
        "The shift is specific to the facet.",
        "the change under Resonance minus that under Recognition",
        "in Qwen and Llama, not in Gemma",
        lacks="the EPITOME classifier and the paired contrast",
    ),
    Claim(
        "E9",
        "Adding Recognition raises the cognitive score.",
        "the change from α=0 to +8, against 0 and random directions",
        "flat, and unmeasurable because the fine control fails",
        lacks="random directions and the fine control",
    ),
    Claim(
        "E10",
        "Ablating Recognition lowers the classifier's cognitive score.",
        "the drop that remains after the length control",
        "in Gemma only; the judge's drop is mostly length",
        lacks="ablation and the EPITOME classifier",
    ),
    Claim(
        "E11",
        "People perceive the shift.",
        "the share of blind preferences for α=+8, against a half",
        "not established",
        lacks="a human panel",
    ),
)
