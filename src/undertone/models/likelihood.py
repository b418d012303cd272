"""How likely a local model is to begin its reply with each option."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import torch
from transformers import PreTrainedTokenizerBase

from undertone.errors import InputError
from undertone.models.batching import Batch, Tokens, with_positions

Spelling = tuple[int, Tokens]  # an option's index, and one way to write it


def spell(options: Sequence[str], tokenizer: PreTrainedTokenizerBase, name: str) -> list[Spelling]:
    """Each distinct way to write an option, capitalised or not."""
    spellings = {
        (index, tuple(tokenizer.encode(text, add_special_tokens=False)))
        for index, option in enumerate(options)
        for text in (option, option.capitalize())
    }
    for index, tokens in spellings:
        for other, longer in spellings:
            if index != other and longer[: len(tokens)] == tokens:
                raise InputError(
                    f"'{name}' cannot tell the option '{options[index]}' from the "
                    f"start of '{options[other]}'. Reword one of them."
                )
    return sorted(spellings)


def option_shares(network: Any, batch: Batch, spellings: Sequence[Spelling]) -> torch.Tensor:
    """(rows, options), each row summing to 1."""
    scores = _log_likelihoods(network, batch, [tokens for _, tokens in spellings])
    owners = torch.tensor([option for option, _ in spellings])
    by_option = [scores[:, owners == option].logsumexp(dim=1) for option in owners.unique()]
    return torch.stack(by_option, dim=1).softmax(dim=1)


def _log_likelihoods(network: Any, batch: Batch, endings: Sequence[Tokens]) -> torch.Tensor:
    """(rows, endings). Endings that differ only in their last token share a forward pass."""
    by_stem: dict[Tokens, list[int]] = defaultdict(list)
    for column, ending in enumerate(endings):
        by_stem[tuple(ending[:-1])].append(column)
    after = _after_encoder if network.config.is_encoder_decoder else _after_prompt
    next_logits = after(network, batch)
    scores = torch.empty(len(batch["input_ids"]), len(endings), dtype=torch.float64)
    for stem, columns in by_stem.items():
        log_probabilities = next_logits(stem).float().log_softmax(dim=-1)
        for column in columns:
            ending = list(endings[column])
            picked = log_probabilities[:, list(range(len(ending))), ending]
            scores[:, column] = picked.sum(dim=1).cpu()
    return scores


def _after_prompt(network: Any, batch: Batch) -> Callable[[Tokens], torch.Tensor]:
    def next_logits(stem: Tokens) -> torch.Tensor:
        ids, mask = batch["input_ids"], batch["attention_mask"]
        tail = ids.new_tensor(stem).expand(len(ids), -1)
        longer = {
            "input_ids": torch.cat([ids, tail], dim=1),
            "attention_mask": torch.cat([mask, torch.ones_like(tail)], dim=1),
        }
        kept = len(stem) + 1
        output = network(**with_positions(longer), logits_to_keep=kept, use_cache=False)
        logits: torch.Tensor = output.logits[:, -kept:]
        return logits

    return next_logits


def _after_encoder(network: Any, batch: Batch) -> Callable[[Tokens], torch.Tensor]:
    encoded = network.get_encoder()(**batch)
    mask = batch["attention_mask"]

    def next_logits(stem: Tokens) -> torch.Tensor:
        start = [network.generation_config.decoder_start_token_id, *stem]
        logits: torch.Tensor = network(
            encoder_outputs=encoded,
            attention_mask=mask,
            decoder_input_ids=mask.new_tensor(start).expand(len(mask), -1),
            use_cache=False,
        ).logits
        return logits

    return next_logits
