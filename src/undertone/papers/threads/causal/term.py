"""Whether C3T's counterfactual term acts, without which its ablation would test nothing."""

import torch

from undertone.papers.threads.forest import Forest
from undertone.papers.threads.networks.c3t import C3T
from undertone.schema import INTEGER, NUMBER, TEXT, Nullable, Table

THREADS_PER_BATCH = 64

COUNTERFACTUAL_TERM = Table(
    "Does the counterfactual term act? `delta` is the mean δ of the n observed tags in the "
    "validation threads: how far forcing a post's own tag moves its predicted sentiment. `reached` "
    "is the mean share of γ, the δ that the term asks for, up to 1.",
    key=("model", "seed"),
    columns={
        "model": TEXT,
        "seed": INTEGER,
        "n": INTEGER,
        **dict.fromkeys(["delta", "reached"], Nullable(NUMBER)),
    },
)


@torch.no_grad()
def observed_deltas(model: C3T, forest: Forest, gamma: float) -> dict[str, float]:
    """Measure a model's δ at every observed tag, as `n`, `delta` and `reached`."""
    model.eval()
    parts = []
    for _, batch in forest.batches(THREADS_PER_BATCH):
        z = model.represent(model.prepare(batch), batch.ancestors(model.window))
        parts.append(model.delta(z, batch.tags)[batch.tags == 1])
    deltas = torch.cat(parts)
    reached = (deltas / gamma).clamp(max=1)
    return {"n": len(deltas), "delta": deltas.mean().item(), "reached": reached.mean().item()}
