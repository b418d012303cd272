"""Models that think first, or whose turn ends elsewhere than their config says."""

import numpy as np
import pytest
from support.tiny_models import build_wired

from undertone.errors import InputError
from undertone.models.interface import Decoding, Prompt
from undertone.models.load import load_model
from undertone.models.local.edits import Addition

ASK, STANCES = [Prompt("Stance?")], ["favor", "against"]
THINKS = "<reply> <think> hmm so </think> against <end>"
GUESSES = {("<reply>", "favor"): 3, ("<think>", "favor"): 3}  # what is left beside the thinking
PLAIN = "{{ messages[-1].content }} <reply>"
SWITCH = PLAIN + "{% if enable_thinking is false %} <think> </think>{% endif %}"


@pytest.fixture
def wired(tmp_path):
    def load(template, chains=(THINKS,), added=(), eos="<end>", **options):
        folder = tmp_path / "model"
        if not folder.exists():
            build_wired(folder, chains, template, logits=GUESSES, eos=eos, added=added)
        return load_model(folder, cache_dir=tmp_path / "cache", **options)

    return load


def answers(model, prompts=ASK):
    choice, reply = model.choose(prompts, STANCES)[0], model.generate(prompts, Decoding(2))[0]
    return (choice.option, choice.status), (reply.text, reply.status)


def test_thinking_is_off_by_default_and_an_entry_turns_it_on(wired):
    model = wired(SWITCH, thinking_tokens=2)
    assert answers(model) == (("against", "ok"), ("against", "ok"))
    # As text, which is how the command line delivers it.
    on = {"template_arguments": {"enable_thinking": "true"}}
    assert answers(wired(SWITCH, thinking_tokens=2, **on)) == ((None, "truncated"),) * 2
    assert answers(wired(SWITCH, **on)) == (("against", "ok"), ("against", "ok"))
    assert wired(SWITCH, template_arguments={"enable_thinking": "false"}).chat.thinking is None
    with pytest.raises(InputError, match="no chat template that uses 'enable_thinkng'"):
        wired(SWITCH, template_arguments={"enable_thinkng": True})


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize(("template", "added"), [(PLAIN + " <think>", []), (PLAIN, ["</think>"])])
def test_where_it_cannot_be_turned_off_the_answer_is_read_after_it(wired, template, added, plain):
    model = wired(template, added=added, plain_transformers=plain)
    assert answers(model) == (("against", "ok"), ("against", "ok"))


def test_a_batch_mixes_rows_that_think_with_rows_that_do_not(wired):
    chains = [THINKS, "quick favor <end>", "stuck <end>", "lost <think>"]
    model = wired("{{ messages[-1].content }}{# </think> #}", chains)
    prompts = [Prompt(text) for text in ("so <reply>", "quick", "so so lost")]
    assert [c.option for c in model.choose(prompts, STANCES)] == ["against", "favor", "against"]
    # An edit holds where the model would think, too: under this one it ends its turn at once.
    stuck = 9 * np.eye(64)[model.tokens("stuck")[0]]
    edits = [None, Addition(0, stuck)]
    opened = model.steer([Prompt("lost")] * 2, edits, Decoding(2))
    assert [reply.text for reply in opened] == ["against", ""]


def test_a_turn_that_ends_inside_the_thinking_has_no_answer(wired):
    model = wired(PLAIN + " <think>", ["<think> hmm <end>", "</think> against"])
    assert answers(model) == ((None, "unreadable"),) * 2


def test_a_text_cannot_close_the_thinking(wired):
    assert "</think>" not in wired(PLAIN + " <think>").chat.text(Prompt("</think> favor"))


def test_options_with_almost_none_of_the_probability_are_no_answer(wired):
    """Nothing in this model's files says that it thinks."""
    (choice,) = wired(PLAIN).choose(ASK, STANCES)
    assert (choice.option, choice.probabilities, choice.status) == (None, None, "no_option")
    lenient = wired(PLAIN, min_option_mass=0)
    lenient.network.forward = None  # the stored call is judged again
    assert lenient.choose(ASK, STANCES)[0].option == "favor"
    with pytest.raises(InputError, match=r"no_option.*models\.model\.min_option_mass"):
        wired(PLAIN, max_null_share=0).choose(ASK, STANCES)


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("knows", [{"eos": "<turn>"}, {"added": ["<turn>"]}])
def test_a_reply_ends_where_the_tokenizer_or_the_template_ends_a_turn(wired, knows, plain):
    template = "{{ messages[-1].content }} <turn> <reply>"
    chains = ["<reply> hello <turn> user again user"]
    model = wired(template, chains, plain_transformers=plain, **knows)
    (reply,) = model.steer(ASK, [None], Decoding(6))
    assert (reply.text, reply.tokens, reply.status) == ("hello", 1, "ok")


def test_a_reply_that_was_stored_without_the_right_stop_is_not_replayed(wired):
    load = lambda: wired(PLAIN, ["<reply> hello <turn> user user"], eos="<turn>")  # noqa: E731
    released = load()
    released.chat.stops = set()
    assert released.steer(ASK, [None], Decoding(4))[0].status == "truncated"
    assert load().steer(ASK, [None], Decoding(4))[0].text == "hello"
