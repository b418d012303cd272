"""Read an answer out of a model's free text. Where it is not certain it is null, never a guess."""

import json
import re
import unicodedata
from collections.abc import Sequence

ANSWER_FIELD = "answer"
MARKUP = "*_`\"'“”[]()#$ \t"

_THINKING_STARTS = re.compile(
    r"\s*(?:<(?:seed:)?think(?:ing)?>|\[THINK\]|◁think▷|<\|channel\|>analysis"
    r"|<\|channel>thought)"
)
_THINKING_ENDS = re.compile(
    r"</(?:seed:)?think(?:ing)?>|\[/THINK\]|◁/think▷|<\|channel\|>final<\|message\|>|<channel\|>"
)
# What shows as nothing, beside Unicode's format characters: fillers and variation selectors.
_BLANKS = re.compile("[\0\u034f\u115f\u1160\u2800\u3164\ufe00-\ufe0f\uffa0]")
_WRAPPING = re.compile(r"\A```(?:\w+(?=\s*[\n{]))?|```\Z|</?answer>")
_BOXED = re.compile(r"\\boxed\{([^{}]*)\}")

_MARKS = f"[{re.escape(MARKUP)}]*+"
_NEGATION = r"\b(?:not|no|never|neither|nor|cannot|without|wrong|incorrect|unlikely)\b|n't\b"
# Before an answer: a label such as "Stance:" or "The tone is", and words that only announce it.
# Any other label may be about something else, as in "Evidence: none" or "The maximum score is 7".
_LABEL = (
    r"(?P<label>(?:(?:the|my|its|final|overall|correct|predicted|author's|reply's|post's) ){0,2}"
    r"(?:answer|response|choice|option|verdict|label|class|category|stance|score|rating|level"
    r"|sentiment|tone|shift|source)(?:[*_]*:| is:? ))"
)
_ANNOUNCING = (
    "a|an|the|my|this|that|it|it's|is|i|i'd|would|think|say|choose|pick|give|rate|so|probably|"
    "final|answer|score|rating|level|option|number|source|earlier|post|reply|responds|response|to"
)
_LEAD = rf"{_LABEL}?{_MARKS}(?:(?:{_ANNOUNCING})\b:?{_MARKS}){{0,8}}"
# After it: the line's end, a reason, or punctuation that does not make it "4.5" or "3 - 4".
_END = (
    r"""[*_`"'”\])$]*\s*(?:$|[.,:;!(。](?!\s*\d)|(?: [-\u2013] |\s*\u2014\s*)(?=\D))"""
    r"|\) (?!or\b)|[*_]* (?:because|since)\b|(?<=\d) (?:is the\b|post\b\.?$)"
)
_CLAUSE_ENDS = re.compile(rf"{_MARKS}(?:$|[.,:;!?/。\u2013\u2014]|- |(?:because|since|instead)\b)")
_CLAUSE_STARTS = re.compile(r"[.,:;!?]|\b(?:so|but|and|yet|thus|hence|therefore)\b")
_ANSWER_FOLLOWS = re.compile(
    r"(?:[:=]|\b(?:answer|stance|label|score|rating)(?: is| of)?|\b(?:say|choose|pick|actually))"
    rf"{_MARKS}\Z"
)
_NUMBER_FOLLOWS = re.compile(
    rf"(?:\A|\b(?:an?|it|is|be|at|as|or|to|so|maybe|post|number|option|level)){_MARKS}\Z"
)
_NUMBER_IS_DENIED = re.compile(rf"(?:\bnot|n't|\brather than)(?: an?)?{_MARKS}\Z")
_NUMBER = re.compile(
    r"(?<![^\W_])\d{1,2}(?:\.\d+)?(?![^\W_])"
    r"|(?:(?<=\ba )|(?<=\ban ))(?:zero|one|two|three|four|five|six|seven|eight|nine|ten)\b(?!-)"
)
_SECOND_THOUGHTS = re.compile(r"(?:\A|[.,;!?] )(?:wait|actually|correction|on second thought)\b")
_NUMBER_WORD = re.compile(r"\b(?:two|three|four|five|six|seven|eight|nine|ten)\b(?=[.!]|$)")
_LOOK_BACK = 60  # characters before a mention in which its cue or its negation is sought


def after_thinking(text: str) -> str:
    """Strip the reasoning that some models put before a reply. Unfinished, it leaves nothing.

    The opening tag may be missing, since many chat templates put it in the prompt.
    """
    if end := _THINKING_ENDS.search(text):
        return text[end.end() :].strip()
    return "" if _THINKING_STARTS.match(text) else text.strip()


def read_option(text: str, options: Sequence[str]) -> str | None:
    """Read which option a reply names, in JSON or in prose.

    Prose must open with the option, after at most a few words such as "The answer is", and must not
    go on to offer another. Case, markup, thinking and invisible characters do not count.
    """
    text = _BOXED.sub(r"\1", _WRAPPING.sub("", _plain(after_thinking(text)))).strip()
    spellings = [_plain(option) for option in options]
    named = _from_json(text) if text.startswith("{") else _from_prose(text, spellings)
    return options[spellings.index(named)] if named and spellings.count(named) == 1 else None


def read_number(text: str, highest: int, *, cut: bool = False) -> int | None:
    """Read which number from 1 to `highest` a reply names.

    In a reply that was `cut` at its token cap, a final 1 may be the start of 12.
    """
    option = read_option(text, [str(number) for number in range(1, highest + 1)])
    if option is None or (cut and text.endswith(option) and 10 * int(option) <= highest):
        return None
    return int(option)


def _plain(text: str) -> str:
    shown = "".join(c for c in _BLANKS.sub("", text) if unicodedata.category(c) != "Cf")
    shown = unicodedata.normalize("NFKC", shown).casefold().replace("\u2019", "'")
    return "\n".join(" ".join(line.split()) for line in shown.splitlines() if line.strip())


def _from_json(text: str) -> str | None:
    try:
        fields = json.loads(text, object_pairs_hook=list)  # a dict would hide a second answer
    except (ValueError, RecursionError):
        return None
    answers = [value for name, value in fields if name == ANSWER_FIELD]
    # JSON's null must not read as the option "none".
    if len(answers) != 1 or type(answers[0]) not in (str, int):
        return None
    return _plain(str(answers[0]))


def _from_prose(text: str, options: Sequence[str]) -> str | None:
    numeric = all(option.isdecimal() for option in options)
    if numeric:
        text = _without_scale(text, options)
    first, *later = [line.strip(MARKUP) for line in text.split("\n")]
    if (opening := _opening(first, options)) is None:
        return None
    option, rest = opening[0], [first[opening[1] :].strip(MARKUP + ".,:;"), *later]
    if any((other := _opening(line, options)) and other[0] != option for line in rest):
        return None
    if any(map(_SECOND_THOUGHTS.search, rest)):
        return None
    if numeric:
        listing = bool(re.match(r"1[.)] ", first))  # it may only number the reply's first point
        if listing and any(map(_NUMBER_WORD.search, rest)):
            return None
        return None if any(_offers_number(line, option, listing) for line in rest) else option
    others = [other for other in options if other != option]
    return None if any(_offers(line, other) for line in rest for other in others) else option


def _without_scale(text: str, levels: Sequence[str]) -> str:
    """Drop "out of 7" and "1 to 7", whose numbers are no answers, and the ending of "2nd"."""
    low, high = min(levels, key=int), max(levels, key=int)
    span = rf"(?:(?<=scale of )|(?<=from )){low} to {high}\b|\b{low} ?(?:-|\u2013|to) ?{high} scale"
    return re.sub(rf"(?<=\d)(?: ?(?:/|out of) ?{high}|st|nd|rd|th)\b|{span}", "", text)


def _opening(line: str, options: Sequence[str]) -> tuple[str, int] | None:
    """Find the option that opens a line, and where it ends. The earliest and longest one wins."""
    listed = "|".join(map(re.escape, sorted(options, key=len, reverse=True)))
    answer = f"(?P<option>{listed})(?={_END})"
    if found := re.match(answer, line):
        return found["option"], found.end()
    found = re.match(_LEAD + answer, line)
    if found is None or re.search(_NEGATION, found["label"] or ""):
        return None
    return found["option"], found.end()


def _offers(line: str, option: str) -> bool:
    """Say whether a line gives a word as an answer: "it is against.", but not "no one objects"."""
    for found in re.finditer(rf"(?<![^\W_]){re.escape(option)}(?![^\W_])", line):
        before = line[max(0, found.start() - _LOOK_BACK) : found.start()]
        given = _CLAUSE_ENDS.match(line, found.end()) or _ANSWER_FOLLOWS.search(before)
        last_words = " ".join(_CLAUSE_STARTS.split(before)[-1].split()[-4:])
        if given and not re.search(rf"{_NEGATION}|rather than", last_words):
            return True
    return False


def _offers_number(line: str, chosen: str, listing: bool) -> bool:
    """Say whether a line gives another number: "I give it a 6", but not "it has 2 tips"."""
    for found in _NUMBER.finditer(line):
        before = line[max(0, found.start() - _LOOK_BACK) : found.start()]
        cued = _ANSWER_FOLLOWS.search(before) or _NUMBER_FOLLOWS.search(before)
        given = listing or cued or _CLAUSE_ENDS.match(line, found.end())
        if given and found[0] != chosen and not _NUMBER_IS_DENIED.search(before):
            return True
    return False
