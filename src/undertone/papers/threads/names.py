"""The display names of models and metrics, for the figures and the ledger."""

MODELS = {
    "c3t": "C3T",
    "c3t_forecast": "forecasting C3T",
    "text": "text only",
    "text_tags": "text and tags",
    "text_shift": "text, reply minus parent",
    "bigcn": "Bi-GCN",
    "gacl": "GACL",
    "tgat": "TGAT",
    "tgn": "TGN",
    "no_counterfactual": "no counterfactual loss",
    "light_tags": "the light labeller's tags",
}
METRICS = {
    "sentiment_f1": "Sentiment macro-F1",
    "shift_f1": "Shift macro-F1",
    "top1": "Source Top-1",
    "mrr": "Source MRR",
}
# With one ancestor a source cannot be wrong.
SUBSETS = {"sentiment_f1": "all", "shift_f1": "all", "top1": "deep", "mrr": "deep"}


def model_name(model: str) -> str:
    """Return the display name of `model`, which may be a tree model, a prompted one or a rule."""
    return model.replace("/", ", ") if "/" in model else MODELS.get(model, model.replace("_", " "))
