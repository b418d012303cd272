"""The classifier, a bi-encoder for each facet after Sharma et al. 2020, and its training.

`laptop`'s training was fixed before its controls were seen. Its macro-F1 on validation is 0.73 for
Resonance and 0.56 for Recognition. With more hard negatives and an epoch less it was 0.74 and 0.51.
"""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn.functional import cross_entropy

from undertone.annotation.rating import Rating
from undertone.models.local.batching import sorted_batches
from undertone.models.local.encoders import TokenEncoder
from undertone.models.local.kernels import use_fast_kernels
from undertone.models.local.precision import trains_in_bfloat16
from undertone.models.local.training import ResumePoint, check_cross_entropy, reporting_divergence
from undertone.papers.empathy.design import FACETS, LEVELS
from undertone.papers.empathy.instruments import Instrument
from undertone.papers.empathy.settings import ClassifierSettings
from undertone.progress import progress
from undertone.schema import INTEGER, NUMBER, TEXT, Table
from undertone.stats.classification import macro_f1
from undertone.status import Status
from undertone.storage import as_metadata, read_header

DROPOUT = 0.1
SORTED_BATCHES = 4  # this many at a time are sorted by length, which saves padding

HISTORY = Table(
    "Each epoch's mean training loss and validation macro-F1. The best epoch is kept.",
    key=("facet", "epoch"),
    columns={"facet": TEXT, "epoch": INTEGER, "loss": NUMBER, "validation_macro_f1": NUMBER},
)
PREDICTIONS = Table(
    "The classifier's most probable level and expected level for the test seekers' pairs.",
    key=("facet", "row"),
    columns={
        "facet": TEXT,
        "row": INTEGER,
        "seeker_id": TEXT,
        "level": INTEGER,
        "predicted": INTEGER,
        "score": NUMBER,
    },
)


class BiEncoder(nn.Module):
    """A classifier of a reply's level, in which the reply attends to the seeker's post.

    Each side has a copy of the encoder, and is cut at `max_tokens`. As in the original, the post's
    is frozen.
    """

    def __init__(self, encoder: TokenEncoder, max_tokens: int) -> None:
        super().__init__()
        self.encoder, self.max_tokens = encoder, max_tokens
        width = encoder.network.config.hidden_size
        self.seeker = deepcopy(encoder.network).requires_grad_(False)
        self.responder = deepcopy(encoder.network)
        self.attention = nn.MultiheadAttention(width, 1, dropout=DROPOUT, batch_first=True)
        self.head = nn.Sequential(
            *(nn.Dropout(DROPOUT), nn.Linear(width, width), nn.Tanh()),
            *(nn.Dropout(DROPOUT), nn.Linear(width, len(LEVELS))),
        )
        self.to(encoder.network.device)
        self.trains_in_bfloat16 = trains_in_bfloat16(encoder.spec)  # it always scores in float32
        if not encoder.spec.plain_transformers:
            use_fast_kernels(self.seeker)
            # The kernels keep a copy of the weights.
            self.seeker.register_load_state_dict_post_hook(lambda side, _: use_fast_kernels(side))

    def trained_layers(self) -> nn.ModuleDict:
        """Gather all of the network but its frozen encoder."""
        return nn.ModuleDict({k: v for k, v in self.named_children() if v is not self.seeker})

    def train(self, mode: bool = True) -> Self:
        """Switch training mode, which the frozen encoder stays out of."""
        super().train(mode)
        self.seeker.eval()
        return self

    def forward(self, texts: pd.DataFrame) -> torch.Tensor:
        """Give the logits (rows, levels) for rows of `message` and `reply`."""
        post = self.encoder.tokenize(texts.message, self.max_tokens)
        reply = self.encoder.tokenize(texts.reply, self.max_tokens)
        with torch.no_grad():
            context = self.seeker(**post).last_hidden_state
        with torch.autocast("cpu", enabled=self.training and self.trains_in_bfloat16):
            states = self.responder(**reply).last_hidden_state
        first = states[:, :1].float()  # the head reads no other token
        attended, _ = self.attention(first, context, context, post["attention_mask"] == 0)
        logits: torch.Tensor = self.head((first + attended)[:, 0])
        return logits

    @torch.inference_mode()
    def probabilities(self, texts: pd.DataFrame) -> np.ndarray:
        """Give the probabilities (rows, levels), in batches and in eval mode."""
        self.eval()
        shares = np.empty((len(texts), len(LEVELS)))
        lengths = dict(enumerate(texts.reply.str.len()))
        for rows in sorted_batches(lengths, self.encoder.batch_size, "classifier"):
            shares[rows] = self(texts.iloc[rows]).softmax(dim=1).cpu().numpy()
        return shares


def as_instrument(networks: dict[str, BiEncoder]) -> Instrument:
    """Make an instrument of each facet's network. Its score is the expected level, 0 to 2."""
    return lambda facet, texts: [
        Rating(level, Status.OK) if np.isfinite(level) else Rating(None, Status.NOT_FINITE)
        for level in networks[facet].probabilities(texts) @ LEVELS
    ]


def save_network(network: BiEncoder, path: Path) -> None:
    """Write a network's weights, with its encoder's record and its token limit."""
    header = {"encoder": network.encoder.record(), "max_tokens": network.max_tokens}
    save_file(network.state_dict(), path, metadata=as_metadata(header))


def load_network(encoder: TokenEncoder, path: Path) -> BiEncoder:
    """Read a saved network. The encoder gives only its architecture and tokenizer."""
    network = BiEncoder(encoder, read_header(path)["max_tokens"])
    network.load_state_dict(load_file(path))
    return network


def examples(splits: pd.DataFrame, facet: str, split: str) -> pd.DataFrame:
    """Pick one split's pairs, with the `level` of one facet."""
    rows = splits[splits.split == split]
    return rows.assign(message=rows.seeker_post, reply=rows.response, level=rows[FACETS[facet]])


@reporting_divergence("Lower empathy.classifier.learning_rate.")
def train(
    network: BiEncoder,
    training: pd.DataFrame,
    validation: pd.DataFrame,
    settings: ClassifierSettings,
    resume: ResumePoint | None = None,
    augment: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame] | None = None,
) -> pd.DataFrame:
    """Fine-tune a network, and leave it at the epoch with the best validation macro-F1.

    `augment` draws an epoch's pairs from the training set. Each epoch is checkpointed at `resume`,
    so that an interrupted job can go on.
    """
    rng = np.random.default_rng(torch.initial_seed())
    drawn = (augment(training, rng) if augment else training for _ in range(settings.epochs))
    epochs = [_batches(pairs, settings, rng) for pairs in drawn]
    layers = network.trained_layers()  # a checkpoint need not hold the rest
    trained = [parameter for parameter in layers.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, lr=settings.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, sum(map(len, epochs)))

    def levels(pairs: pd.DataFrame) -> torch.Tensor:
        return torch.tensor(pairs.level.to_numpy(), device=trained[0].device)

    counts = levels(pd.concat(epochs[0])).bincount(minlength=len(LEVELS)).clamp(min=1)
    weights = 1 / counts if settings.balance_classes else None

    resume = resume or ResumePoint()
    so_far = resume.restore(layers, optimiser, schedule)
    for epoch in range(so_far.epoch + 1, settings.epochs + 1):
        network.train()
        losses = []
        for batch in progress(epochs[epoch - 1], f"epoch {epoch}", "batch"):
            loss = cross_entropy(network(batch), levels(batch), weights)
            optimiser.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
            optimiser.step()
            schedule.step()
            losses.append(loss.item())
            check_cross_entropy(losses[-1])
        f1 = macro_f1(validation.level, predict(network, validation).predicted, LEVELS)
        so_far.history.append((epoch, float(np.mean(losses)), float(f1)))
        so_far.advance(f1, layers)
        resume.save(so_far, layers, optimiser, schedule)
    layers.load_state_dict(so_far.best_state or layers.state_dict())
    return pd.DataFrame(so_far.history, columns=["epoch", "loss", "validation_macro_f1"])


def _batches(
    pairs: pd.DataFrame, settings: ClassifierSettings, rng: np.random.Generator
) -> list[pd.DataFrame]:
    """Split pairs into batches of replies of like length, in random order."""
    shuffled, size = pairs.sample(frac=1, random_state=rng), settings.pairs_per_batch
    pools = np.arange(len(pairs)) // (SORTED_BATCHES * size)
    ordered = shuffled.iloc[np.lexsort((shuffled.reply.str.len(), pools))]
    return [ordered[start : start + size] for start in rng.permutation(range(0, len(pairs), size))]


def predict(network: BiEncoder, rows: pd.DataFrame) -> pd.DataFrame:
    """Add the most probable level to each row, and the expected one as its `score`."""
    shares = network.probabilities(rows)
    if not np.isfinite(shares).all():
        raise FloatingPointError("the classifier's probabilities are not numbers")
    return rows.assign(predicted=shares.argmax(axis=1), score=shares @ LEVELS)
