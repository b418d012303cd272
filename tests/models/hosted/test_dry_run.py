"""The estimate's fast paths, against building and reading every request whole."""

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import PRESETS

from undertone.annotation.rating import field_values, fill
from undertone.models.cache import CallCache, digest
from undertone.models.dry_run import _PIECE, DryRunModel, estimate_tokens
from undertone.models.hosted.requests import identity, shown_text, to_choose, to_generate
from undertone.models.interface import Decoding, Prompt
from undertone.workflow.settings import load_settings

CATALOGUE = load_settings(
    PRESETS, {"models": {"bare": {"id": "bare", "provider": "openai", "accepts": []}}}
)
# A JSON schema in either protocol, JSON mode, an instruction alone, and a local model.
MODELS = ["gpt-4o", "claude-haiku-4-5", "deepseek-flash", "bare", "mistral-7b"]
TEXTS = st.text('aZ19 \n\r\t.,"\\{é😀\u2028', max_size=12)
OPTIONS, DECODING = ["yes", "nö"], Decoding(20, 0.7, sample=2)


def plain_tokens(text, spec):
    return round(len(_PIECE.findall(text)) * spec.token_scale) + spec.token_overhead


@given(TEXTS)
@example("")
@example("\n\n")
@example("\na\n\n\nb\n \n")
def test_counting_by_line_equals_counting_the_whole_text(text):
    spec = CATALOGUE.model("gpt-4o")
    assert estimate_tokens(text, spec) == plain_tokens(text, spec)


@pytest.mark.parametrize("name", MODELS)
@settings(max_examples=15)
@given(prompts=st.lists(st.builds(Prompt, TEXTS, st.none() | TEXTS), max_size=8))
@example(prompts=[Prompt('é "a"\n\\'), Prompt("a"), Prompt(" a"), Prompt(""), Prompt("a", " b")])
def test_a_dry_run_finds_the_keys_and_tokens_of_whole_requests(name, prompts, tmp_path_factory):
    model, folder = DryRunModel(spec := CATALOGUE.model(name)), tmp_path_factory.mktemp("cache")
    model.choose(prompts, OPTIONS)
    model.generate(prompts, DECODING)
    requests, tokens = {}, {}
    for prompt in prompts:
        for request in to_choose(spec, prompt, OPTIONS), to_generate(spec, prompt, DECODING):
            local_text = f"{prompt.system or ''} {prompt.user}"
            text = shown_text(request["body"]) if spec.host else local_text
            requests[key := digest(request)] = request
            tokens.setdefault(key, plain_tokens(text, spec))
    forecast = model.forecast(folder)
    assert (forecast["calls"], forecast["input_tokens"]) == (len(tokens), sum(tokens.values()))
    if spec.host and requests:
        CallCache(folder, identity(spec)).put(requests, {key: {} for key in requests})
        forecast = model.forecast(folder)
        assert (forecast["calls"], forecast["cached"]) == (0, len(requests))


@pytest.mark.parametrize("cap", [5, 6, 7, 90])
def test_placeholders_differ_and_are_as_long_as_their_cap(cap):
    model = DryRunModel(CATALOGUE.model("gpt-4o"))
    texts = {reply.text for reply in model.generate([Prompt("a"), Prompt("b")], Decoding(cap))}
    assert [len(_PIECE.findall(f"{text}\n")) - 1 for text in texts] == [cap, cap]


@pytest.mark.parametrize(
    "template", ["{text} {n:.1f} {{unused}} {text!r}", "{text[0]:>{n}}", "{n.real}", "No field."]
)
def test_the_named_columns_fill_a_template_as_whole_rows_do(template):
    table = pd.DataFrame({"text": ["a {b}", "c"], "n": [1, 2], "unused": [[], None]}, index=[7, 7])
    assert fill(template, field_values(template, table)) == fill(template, table.to_dict("records"))
