"""Templates and tokenizers that differ from the usual ones."""

import pytest
import transformers as tf
from support.tiny_models import RANDOM, TURNS
from tokenizers import processors

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.interface import Prompt
from undertone.models.load import load_model
from undertone.models.local.chat import ChatFormat

HELLO = Prompt("Hello", system="Be kind.")


@pytest.fixture
def chat(tiny):
    tokenizer = tf.AutoTokenizer.from_pretrained(tiny("llama").id)

    def with_template(template, is_causal=True, **entry):
        tokenizer.chat_template = template
        return ChatFormat(tokenizer, Model(name="m", id="m", **entry), is_causal)

    return with_template


def test_a_system_turn_that_the_template_skips_opens_the_users(chat):
    skips = "{% for m in messages if m.role == 'user' %}[user]{{ m.content }}</s>{% endfor %}"
    assert chat(skips).text(HELLO) == "[user]Be kind.\n\nHello</s>"


def test_the_date_in_a_prompt_is_fixed_unless_the_entry_gives_one(chat):
    dated = "{{ date_string if date_string is defined else strftime_now('%d %b %Y') }}" + TURNS
    assert chat(dated).text(HELLO).startswith("26 Jul 2024[")
    assert chat(dated, template_arguments={"date_string": "May"}).text(HELLO).startswith("May[")


@pytest.mark.parametrize("template", ["{{ raise_exception('no') }}", "[reply]", "{% if %}"])
def test_a_template_that_fails_or_loses_the_text_is_refused_and_can_be_turned_off(chat, template):
    with pytest.raises(InputError, match="chat template of 'm' cannot be used"):
        chat(template)
    assert chat(template, chat=False).text(HELLO) == "Be kind.\n\nHello"


def test_a_reply_begins_with_a_space_where_it_continues_a_line(chat):
    lines = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}"
    lines += "{% if add_generation_prompt %}assistant:"
    spaced = [chat(t).spaced for t in (None, lines + "{% endif %}", lines + " {% endif %}", TURNS)]
    assert spaced == [True, True, False, False]
    assert not chat(None, is_causal=False).spaced


def test_a_base_models_prompt_does_not_end_with_eos(chat):
    ends = processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 2)])
    chat(None).tokenizer.backend_tokenizer.post_processor = ends
    assert 2 not in chat(None).encode(HELLO)
    assert chat(None, is_causal=False).encode(HELLO)[-1] == 2


def test_a_choice_that_was_stored_without_the_spaced_spellings_is_not_replayed(tiny, tmp_path):
    released, model = (load_model(tiny("gpt2").id, cache_dir=tmp_path, **RANDOM) for _ in range(2))
    released.chat.spaced = False
    assert released.choose([HELLO], ["a", "b"]) != model.choose([HELLO], ["a", "b"])


@pytest.mark.parametrize(
    "entry",
    [
        {"prefix": "query: "},
        {"chat": False, "task": "embedding"},
        {"template_arguments": {"enable_thinking": False}, "provider": "vllm"},
    ],
)
def test_a_field_that_would_do_nothing_is_refused(entry):
    with pytest.raises(ValueError, match="is only for a local"):
        Model(name="m", id="m", **entry)
