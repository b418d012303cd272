"""The seven dimensions by a local causal model, against a padded batch for each question."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.ratio import LEAST_GAIN, SETTINGS, Ratio, example_items, in_precision, in_turns
from undertone.annotation.sici.rating import rate_items
from undertone.inputs.items.stance import DIMENSIONS
from undertone.models.local.kernels import use_fast_kernels
from undertone.models.local.model import LocalModel
from undertone.resources import load_prompts

MODEL, ITEMS, ROUNDS = in_precision("smollm2-135m", "float32"), 32, 3
TARGETS = {"a padded batch for each question": 2, "the same, on our kernels": LEAST_GAIN}


def measure() -> Iterator[Ratio]:
    """The items are short, like tweets. A longer item has more to share."""
    items = example_items(ITEMS)
    model = LocalModel(MODEL, SETTINGS.batch_size.scoring)
    plain, on_our_kernels = _PlainRater(), _PlainRater()
    use_fast_kernels(on_our_kernels.network)

    def packed(items: pd.DataFrame) -> np.ndarray:
        return rate_items(model, items)[list(DIMENSIONS)].to_numpy(float)

    raters = packed, plain.rate, on_our_kernels.rate
    (ours, seconds), *others = in_turns([partial(rate, items) for rate in raters], ROUNDS)
    for (baseline, target), (theirs, their_seconds) in zip(TARGETS.items(), others, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)
        work = f"the seven dimensions of {ITEMS} items"
        yield Ratio(work, baseline, their_seconds / seconds, target)


class _PlainRater:
    """Sorted by length, and with logits at the last position alone."""

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL.id, padding_side="left")
        self.network = AutoModelForCausalLM.from_pretrained(MODEL.id, dtype=torch.float32)
        self.answers = self.tokenizer.convert_tokens_to_ids(["yes", "Yes", "no", "No"])

    def rate(self, items: pd.DataFrame) -> np.ndarray:
        rubrics = load_prompts("annotation/sici/rubric.yaml")
        scores = np.empty((len(items), len(DIMENSIONS)))
        order = torch.tensor(items.text.str.len().argsort().tolist())
        for column, name in enumerate(DIMENSIONS):
            for rows in (batch.tolist() for batch in order.split(SETTINGS.batch_size.scoring)):
                shown = items.iloc[rows].to_dict("records")
                scores[rows, column] = 4 * self._no(
                    [rubrics[name]["yes_no"].format_map(i) for i in shown]
                )
        return scores

    @torch.inference_mode()
    def _no(self, questions: list[str]) -> np.ndarray:
        talks = [[{"role": "user", "content": question.strip()}] for question in questions]
        batch = self.tokenizer.apply_chat_template(
            talks, add_generation_prompt=True, padding=True, return_tensors="pt"
        )
        logits = self.network(**batch, logits_to_keep=1, use_cache=False).logits[:, -1]
        return logits[:, self.answers].softmax(dim=1)[:, 2:].sum(dim=1).numpy()
