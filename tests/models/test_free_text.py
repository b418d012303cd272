"""The reader of free-text answers. The replies are model-written."""

from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from undertone.models.free_text import after_thinking, read_number, read_option

STANCES, YES_NO, LEVELS = ["favor", "against", "none"], ["yes", "no"], list("1234567")
SENTIMENTS, LETTERS = ["negative", "neutral", "positive"], list("ABCDEFGHI")
READ = [
    ('{"answer": "none"}', STANCES, "none"),
    ('```json\n{"answer": 4}\n```', LEVELS, "4"),
    ('\ufeff{"why": "not 3", "answer": "\\u200b4"}', LEVELS, "4"),
    (" AGAINST.\n", STANCES, "against"),
    ("**Yes**, since no one objects.", YES_NO, "yes"),
    ("**Stance:** favor", STANCES, "favor"),
    ('The answer is "no".', YES_NO, "no"),
    ("<think>No? Yes?</think>\nyes", YES_NO, "yes"),
    ("No\n\nIt cites nobody.", YES_NO, "no"),
    ("No: it cites nobody.", YES_NO, "no"),
    ("Against. The author is not in favor.", STANCES, "against"),
    ("Neutral, as it is neither positive nor negative.", SENTIMENTS, "neutral"),
    ("B. It is a reply that I find rude.", LETTERS, "B"),
    ("I would say A.", LETTERS, "A"),
    ("5 - clear warmth", LEVELS, "5"),
    ("5. It offers 2 tips, so a 5 rather than a 6.", LEVELS, "5"),
    ("Score: 5/7", LEVELS, "5"),
    ("I give it a 6, on a scale of 1 to 7.", LEVELS, "6"),
    ("$\\boxed{3}$", LEVELS, "3"),
    ("\uff16", LEVELS, "6"),
]
UNSURE = [
    ("None of it is in favor", STANCES),
    ("It is not against", STANCES),
    ("The wrong answer is favor.", STANCES),
    ("Favor. On reflection it is against.", STANCES),
    ("Favor? No, against.", STANCES),
    ("favor\nMy final answer is against the motion", STANCES),
    *((text, YES_NO) for text in ("No doubt it is", "yes or no", "Yes, no.", "Yes/No", "")),
    ("Yes. Wait, it is not a claim, so no.", YES_NO),
    ("1: no feeling\n3: a polite formula", LEVELS),
    ("Draft score: 2\nFinal score:\u200b6", LEVELS),
    ("1. The reply is warm, so I give it a 6.", LEVELS),
    ("1. The reply is warm, so I give it a six.", LEVELS),
    ("1) The reply is warm, and 6 seems right", LEVELS),
    ("2. It is not cold so I give it 5.5", LEVELS),
    *((text, LEVELS) for text in ("4.5", "3-4", "3 - 4", "3 \u2014 4", "10", "-1", "4, 5", "5/10")),
    *((text, LEVELS) for text in ("4 (or 5)", "At least 3", "There are 2 problems.", "1 to 7")),
    ("Evidence: none. The author clearly supports it.", STANCES),
    ("Favor. Actually, the author is against the law.", STANCES),
    ("The maximum score is 7. This reply is cold.", LEVELS),
    ("1. The reply is warm.\nSo I would give it the top score, seven.", LEVELS),
    ("Sarcasm: no. So the post does make a claim.", YES_NO),
    ("No, wait. Yes it does.", YES_NO),
    ('{"answer": null}', STANCES),
    ('{"answer": "maybe"}', YES_NO),
    ('{"answer": "yes", "answer": "no"}', YES_NO),
    ('{"stance": "none"}', STANCES),
    ("<think>yes", YES_NO),
]


@pytest.mark.parametrize(("text", "options", "option"), READ + [(*case, None) for case in UNSURE])
def test_an_option_is_read_only_where_it_is_certain(text, options, option):
    assert read_option(text, options) == option


@pytest.mark.parametrize(
    "text",
    [
        *("2", "Post 2.", "The answer is 2.", "#2", "(2)", "2) Police say", "2. Police say the"),
        *("It's 2", "I think 2", "Post number 2", "Post 2 is the source", "2 because it asks"),
        *("Answer: Post 2", "2\n\nThe reply mocks", "Response to post 2", "The 2nd post."),
    ],
)
def test_a_number_of_a_list(text):
    assert read_number(text, 3) == 2


@pytest.mark.parametrize("text", ["0", "4", "Not 2", "-2", "1 or 2", "All 3 posts", "the news"])
def test_what_is_no_number_of_the_list(text):
    assert read_number(text, 3) is None


def test_a_number_that_may_have_been_cut_in_half_is_null():
    assert read_number("The answer is post 1", 12, cut=True) is None
    assert read_number("The answer is post 1", 9, cut=True) == 1
    assert read_number("The answer is post 1", 12) == 1


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("<think>", "</think>"),
        ("[THINK]", "[/THINK]"),
        ("<|channel>thought", "<channel|>"),
        ("◁think▷", "◁/think▷"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ],
)
def test_thinking_is_removed_with_or_without_its_opening_tag(start, end):
    assert after_thinking(f"\n{start}Hm.\n{end}\n\nSo.") == after_thinking(f"Hm.{end}So.") == "So."
    assert after_thinking(f"{start}Hm.") == ""


CASES = st.sampled_from([case[:2] for case in READ + UNSURE if "think>" not in case[0]])
OPTIONS = st.sampled_from([STANCES, YES_NO, LEVELS, SENTIMENTS, LETTERS])
FORMS = st.sampled_from(["{}", "{}.", "**{}**", "Answer: {}", "The answer is {}.", "({})"])
REASONS = st.sampled_from(["", "It is warm.", "It is not cold, I think.", "No one would mind."])
PIECES = [*'{}[]":`*\\ .,\n17猫', "yes", "no", "none", "A", "answer", "Score: ", "<think>", "not "]
NOISE = st.lists(st.sampled_from(PIECES)).map("".join)
BREAKS = st.sampled_from([". ", "\n", "\n\n", "\r\n", "\u2028", ".\u00a0", "; "])


@given(CASES, st.integers(0, 999).map(Random))
def test_invisible_characters_change_nothing(case, random):
    text, options = case
    hidden = ["", *"\u200b\u200d\u2060\ufeff\u00ad\u202e\ufe0f\u3164"]
    spoilt = "".join(random.choice(hidden) + character for character in text)
    assert read_option(spoilt, options) == read_option(*case)


@given(CASES, NOISE, st.sampled_from([str.upper, str.lower]))
def test_thinking_and_case_change_nothing(case, thought, recase):
    text, options = case
    text = text if "\\" in text else recase(text)
    assert read_option(f"<think>{thought}</think>{text}", options) == read_option(*case)


@given(OPTIONS.flatmap(st.permutations), FORMS, FORMS, BREAKS, REASONS)
def test_one_answer_is_read_and_a_second_makes_it_null(options, form, later, gap, reason):
    draft = f"{form.format(options[0])}{gap}{reason}"
    assert read_option(draft, options) == options[0]
    assert read_option(f"{draft} {later.format(options[1])}", options) is None


@given(NOISE, OPTIONS)
def test_any_text_gives_an_option_that_is_in_it_or_a_null(text, options):
    option = read_option(text, options)
    assert option is None or option.casefold() in text.casefold()


@pytest.mark.parametrize("piece", ["* ", "a ", "5. ", '{"a":', "not no, "])
def test_a_reply_that_repeats_itself_up_to_a_large_cap_is_read(piece):
    assert read_option(piece * 5000 + "?", STANCES) is None
    assert read_option("yes. " + piece * 5000 + "\nno", YES_NO) is None
