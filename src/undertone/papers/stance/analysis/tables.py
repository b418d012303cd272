"""The tables of the stance study's analysis. Intervals are 95%, over posts."""

from undertone.schema import ESTIMATE, FLAG, INTEGER, NUMBER, TEXT, Nullable, Table

OUTCOMES = Table(
    "Each zero-shot prediction beside its item's gold label and SICI. An unreadable one is wrong. "
    "The items of a stratum have the same corpus, gold label and target.",
    key=("item_id", "model", "method"),
    columns={
        **dict.fromkeys(["item_id", "model", "method", "corpus", "post_id"], TEXT),
        "synthetic": FLAG,
        "sici": Nullable(NUMBER),
        "gold": TEXT,
        "predicted": Nullable(TEXT),
        "correct": FLAG,
        "stratum": INTEGER,
    },
)
METRICS = Table(
    "Zero-shot performance, with 95% intervals over posts. The control is the score of always "
    "predicting these items' majority class. guessing is the best macro-F1 that can be had "
    "without reading them. f_avg is the mean F1 of favor and against.",
    key=("model", "corpus", "metric"),
    columns={
        **dict.fromkeys(["model", "corpus", "metric"], TEXT),
        "n": INTEGER,
        **ESTIMATE,
        "majority": Nullable(NUMBER),
        "guessing": Nullable(NUMBER),
    },
)
CONTROLS = Table(
    "Each rater's AUC between items that are known to be high and low on a dimension. The "
    "corpora's columns are their annotators' work; the reference set is model-labelled. light "
    "marks the dimensions that the light rater scored, which is fitted on tweets.",
    key=("rater", "dimension"),
    columns={
        **dict.fromkeys(["rater", "dimension", "source"], TEXT),
        "n": INTEGER,
        "n_high": INTEGER,
        **ESTIMATE,
        "result": TEXT,
        "light": FLAG,
    },
)
AGREEMENT = Table(
    "Ordinal Krippendorff's α over all raters, and Spearman's ρ for each two.",
    key=("dimension", "statistic", "raters"),
    columns={**dict.fromkeys(["dimension", "statistic", "raters"], TEXT), "n": INTEGER, **ESTIMATE},
)
FITS = Table(
    "Correctness regressed on SICI with two breakpoints. The value is their gain in R² over a "
    "line for each gold label and target, less the mean gain on data drawn from those lines. "
    "p_smooth tests them against a cubic.",
    key=("model", "corpus"),
    columns={
        "model": TEXT,
        "corpus": TEXT,
        "n": INTEGER,
        **dict.fromkeys(["b1", "b1_low", "b1_high", "b2", "b2_low", "b2_high"], Nullable(NUMBER)),
        **dict.fromkeys(["intercept", "slope", "bend1", "bend2"], Nullable(NUMBER)),
        **dict.fromkeys(["r2_line", "r2_segmented", "p_line", "p_smooth"], Nullable(NUMBER)),
        **ESTIMATE,
        "status": TEXT,
    },
)
REGIMES = Table(
    "Each item's regime, by boundaries that were fitted without its fold of posts.",
    key=("item_id",),
    columns={
        "item_id": TEXT,
        "fold": INTEGER,
        **dict.fromkeys(["sici", "b1", "b2"], Nullable(NUMBER)),
        "regime": Nullable(TEXT),
        "status": TEXT,
    },
)
PROXIES = Table(
    "The AUC with which a low SICI, or a cross-validated fit to a set of features, predicts a "
    "correct answer among items of one gold label and target. r is the correlation of SICI with "
    "correctness over all items, which is negative where harder items fail more.",
    key=("model", "corpus", "rater", "features"),
    columns={
        **dict.fromkeys(["model", "corpus", "rater", "features"], TEXT),
        "n": INTEGER,
        "r": Nullable(NUMBER),
        **ESTIMATE,
        "status": TEXT,
    },
)
ERRORS = Table(
    "Each outcome's and predicted label's share of a regime's items. `chance` is what it would be "
    "if the model's answers on the corpus were shuffled among its items.",
    key=("model", "corpus", "regime", "measure"),
    columns={
        **dict.fromkeys(["model", "corpus", "regime", "measure"], TEXT),
        "n": INTEGER,
        **ESTIMATE,
        "chance": Nullable(NUMBER),
        "status": TEXT,
    },
)
ABSTENTION = Table(
    "none_rise is the share of 'none' in the high regime minus that in the low one. none_wrong is "
    "the share of the high regime's 'none' whose gold label is a stance.",
    key=("model", "view", "measure", "corpus"),
    columns={
        **dict.fromkeys(["model", "view", "measure", "corpus"], TEXT),
        **ESTIMATE,
        "status": TEXT,
    },
)
CONTRASTS = Table(
    "against_fall is the share of 'against' in the low regime minus that in the high one, and "
    "none_rise the reverse for 'none', both among items of one gold label and target. none_lead is "
    "the high regime's share of 'none' minus that of its most predicted stance.",
    key=("model", "statistic"),
    columns={"model": TEXT, "statistic": TEXT, **ESTIMATE, "status": TEXT},
)
CHANGES = Table(
    "Each method's paired change in an outcome's share. p is McNemar's, on accuracy and clustered "
    "by post, and p_holm corrects it for the methods of the regime. The three errors count only "
    "items on which both replies were read.",
    key=("model", "method", "regime", "measure"),
    columns={
        **dict.fromkeys(["model", "method", "regime", "measure"], TEXT),
        "n": INTEGER,
        **ESTIMATE,
        "p": Nullable(NUMBER),
        "p_holm": Nullable(NUMBER),
        "family": TEXT,
        "cross_corpus": FLAG,
        "status": TEXT,
    },
)
METHODS_SUMMARY = Table(
    "The best method's gain in accuracy in each regime, with an interval that allows for its being "
    "picked as the best. trade_off is minus the correlation, over methods, of the changes in false "
    "attribution and false abstention. selectivity is how much more often the methods say 'none' "
    "where it is right than where it is wrong, given the zero-shot answer; at random it is 0. The "
    "control is the zero-shot prompt on the same items.",
    key=("model", "statistic"),
    columns={"model": TEXT, "statistic": TEXT, "methods": INTEGER, **ESTIMATE, "status": TEXT},
)
