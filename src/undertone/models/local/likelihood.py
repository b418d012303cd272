"""How likely a local model is to begin its reply with each option."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import torch
from transformers import DynamicCache, EncoderDecoderCache, PreTrainedTokenizerBase

from undertone.errors import InputError
from undertone.models.local.batching import Tokens, pad_for, with_positions
from undertone.models.local.packing import can_pack, packs

Spelling = tuple[int, Tokens]  # an option's index, and one way to write it
Logits = Iterator[torch.Tensor]  # for each stem: (prompts, its length + 1, vocabulary)


def option_spellings(
    options: Sequence[str], tokenizer: PreTrainedTokenizerBase, name: str, spaced: bool = False
) -> list[Spelling]:
    """Tokenize each way to write an option: capitalised or not and, if `spaced`, after a space.

    It refuses an option whose tokens are the start of another's.
    """
    spellings = {
        (index, tuple(tokenizer.encode(space + text, add_special_tokens=False)))
        for index, option in enumerate(options)
        for text in (option, option.capitalize())
        for space in ("", " " * spaced)
    }
    for index, tokens in spellings:
        for other, longer in spellings:
            if index != other and longer[: len(tokens)] == tokens:
                raise InputError(
                    f"'{name}' cannot tell the option '{options[index]}' from the "
                    f"start of '{options[other]}'. Reword one of them."
                )
    return sorted(spellings)


def option_log_probabilities(
    network: Any, prompts: Sequence[Tokens], spellings: Sequence[Spelling], plain: bool = False
) -> torch.Tensor:
    """Compute how likely the reply is to begin with each option, in any of its spellings.

    The logarithms come as (prompts, options), and are not normalised over the options. With
    `plain`, the batches are padded and share no work.
    """
    scores = _log_likelihoods(network, prompts, [tuple(tokens) for _, tokens in spellings], plain)
    owners = torch.tensor([option for option, _ in spellings])
    by_option = [scores[:, owners == option].logsumexp(dim=1) for option in owners.unique()]
    return torch.stack(by_option, dim=1)


def _log_likelihoods(
    network: Any, prompts: Sequence[Tokens], endings: Sequence[tuple[int, ...]], plain: bool
) -> torch.Tensor:
    """Score each ending after each prompt, as (prompts, endings).

    A stem is an ending less its last token. The model reads each distinct stem once.
    """
    stems: list[tuple[int, ...]] = []
    for stem in sorted({ending[:-1] for ending in endings}, reverse=True):
        if not stems or stems[-1][: len(stem)] != stem:  # or else a longer one holds it
            stems.append(stem)
    scores = torch.empty(len(prompts), len(endings), dtype=torch.float64)
    for stem, logits in zip(stems, _logits(network, prompts, stems, plain), strict=True):
        log_probabilities = logits.float().log_softmax(dim=-1)
        for column, ending in enumerate(endings):
            if stem[: len(ending) - 1] == ending[:-1]:
                picked = log_probabilities[:, list(range(len(ending))), list(ending)]
                scores[:, column] = picked.sum(dim=1).cpu()
    return scores


def _logits(
    network: Any, prompts: Sequence[Tokens], stems: Sequence[Tokens], plain: bool
) -> Logits:
    if network.config.is_encoder_decoder:
        return _after_encoder(network, prompts, stems, plain)
    longest = [*max(prompts, key=len), *max(stems, key=len)]
    after = _after_packs if not plain and can_pack(network, [longest]) else _after_padding
    return after(network, prompts, stems)


def _after_packs(network: Any, prompts: Sequence[Tokens], stems: Sequence[Tokens]) -> Logits:
    pairs = list(product(stems, prompts))
    found: dict[int, torch.Tensor] = {}
    for pack in packs([[*prompt, *stem] for stem, prompt in pairs], network.device):
        ends = {index: path[-len(pairs[index][0]) - 1 :] for index, path in pack.paths.items()}
        parts = pack.logits(network, list(ends.values()))
        found |= {index: part[0] for index, part in zip(ends, parts, strict=True)}
    for first in range(0, len(pairs), len(prompts)):
        yield torch.stack([found[first + row] for row in range(len(prompts))])


def _after_padding(network: Any, prompts: Sequence[Tokens], stems: Sequence[Tokens]) -> Logits:
    for stem in stems:
        batch, kept = pad_for(network, [[*prompt, *stem] for prompt in prompts]), len(stem) + 1
        output = network(**with_positions(batch), logits_to_keep=kept, use_cache=False)
        yield output.logits[:, -kept:]


def _after_encoder(
    network: Any, prompts: Sequence[Tokens], stems: Sequence[Tokens], plain: bool
) -> Logits:
    batch = pad_for(network, prompts)
    encoded, mask = network.get_encoder()(**batch), batch["attention_mask"]
    of_prompts = DynamicCache()  # the first stem fills it
    for stem in stems:
        start = [network.generation_config.decoder_start_token_id, *stem]
        yield network(
            encoder_outputs=encoded,
            attention_mask=mask,
            decoder_input_ids=mask.new_tensor(start).expand(len(mask), -1),
            cache=None if plain else EncoderDecoderCache(DynamicCache(), of_prompts),
        ).logits
