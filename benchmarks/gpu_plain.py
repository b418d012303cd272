"""The GPU benchmark's work by transformers alone: `python -m benchmarks.gpu_plain JOB RESULT`."""

from typing import Any

import numpy as np
import torch
import transformers as tf

from benchmarks.gpu_side import Job, main
from undertone.inputs.items.stance import DIMENSIONS
from undertone.resources import load_prompts


class PlainModel:
    def __init__(self, entry: Job) -> None:
        self.is_causal = not entry.get("encoder_decoder")
        kind: Any = tf.AutoModelForCausalLM if self.is_causal else tf.AutoModelForSeq2SeqLM
        self.network = kind.from_pretrained(entry["id"], device_map="auto")
        side = "left" if self.is_causal else "right"
        self.tokenizer = tf.AutoTokenizer.from_pretrained(entry["id"], padding_side=side)

    def sweep(self, job: Job) -> list[str]:
        """A call of `generate` for each strength, with every prompt in its batch."""
        batch, replies = self._encode(job["prompts"]), []
        layer = self.network.model.layers[job["layer"]]
        for alpha in job["alphas"]:
            offset = torch.tensor(alpha * np.array(job["vector"])).to(layer.mlp.up_proj.weight)
            with layer.register_forward_hook(lambda _, __, output, offset=offset: output + offset):
                ids = self.network.generate(**batch, max_new_tokens=job["tokens"], do_sample=False)
            written = ids[:, batch["input_ids"].shape[1] :]
            replies += self.tokenizer.batch_decode(written, skip_special_tokens=True)
        return replies

    def rate(self, job: Job) -> list[list[float]]:
        """Batches of similar length, for each question in turn."""
        rubrics, items = load_prompts("annotation/sici/rubric.yaml"), job["items"]
        order = torch.tensor([len(item["text"]) for item in items]).argsort()
        scores = np.empty((len(items), len(DIMENSIONS)))
        for column, rubric in enumerate(rubrics[name] for name in DIMENSIONS):
            template = rubric["scale" if self.is_causal else "yes_no"]
            for rows in (batch.tolist() for batch in order.split(job["scoring_rows"])):
                prompts = [(template.format_map(items[row]).strip(), None) for row in rows]
                scores[rows, column] = self._scores(self._encode(prompts), rubric)
        return scores.tolist()

    @torch.inference_mode()
    def _scores(self, batch: Any, rubric: Job) -> list[float]:
        ids = self.tokenizer.convert_tokens_to_ids
        if self.is_causal:
            logits = self.network(**batch, logits_to_keep=1, use_cache=False).logits[:, -1]
            return logits[:, ids(list("01234"))].argmax(dim=1).tolist()
        start = torch.zeros_like(batch["input_ids"][:, :1])
        logits = self.network(**batch, decoder_input_ids=start, use_cache=False).logits[:, -1]
        yes = logits[:, ids(["yes", "Yes", "no", "No"])].float().softmax(dim=1)[:, :2].sum(dim=1)
        return (4 * (1 - yes if rubric.get("yes_means") == "low" else yes)).tolist()

    def _encode(self, prompts: list[tuple[str, str | None]]) -> Any:
        texts = [user for user, _ in prompts]
        if self.is_causal:
            talks = [
                [{"role": r, "content": c} for r, c in [("system", system), ("user", user)] if c]
                for user, system in prompts
            ]
            texts = self.tokenizer.apply_chat_template(talks, tokenize=False)
        batch = self.tokenizer(texts, padding=True, return_tensors="pt")
        return {key: batch[key].to(self.network.device) for key in ("input_ids", "attention_mask")}


if __name__ == "__main__":
    main(PlainModel)
