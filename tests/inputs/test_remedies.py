"""Following the remedy that a refusal gives leads to the table as it was meant."""

import re
import shlex

import pandas as pd
import pytest
import yaml
from snakemake.cli import parse_args, parse_config

from undertone.errors import InputError
from undertone.inputs.items.predictions import read_predictions
from undertone.inputs.items.reader import read_items
from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.posts.reader import read_posts
from undertone.inputs.texts.reader import read_concept, read_prompts
from undertone.workflow.command.arguments import read_arguments

QUESTION = NamedColumns(["sorry"], ["score"], needs_text=False)
POSTS = pd.DataFrame(
    {
        "id": list("abcdef"),
        "parent": [None, "a", "b", None, "d", "e"],
        "sorry": ["yes", "no"] * 3,
        "score": list("123456"),
    }
)
CHATS = POSTS.drop(columns="parent").assign(chat_id=[1, 1, 1, 2, 2, 2])
DAY = "2026-03-14"
DEPTHS = [0, 1, 2] * 2


def refusal(given):
    with pytest.raises(InputError) as caught:
        read_posts(given, QUESTION)
    return str(caught.value)


@pytest.mark.parametrize(
    ("rows", "header"),
    [
        (POSTS.assign(score=["#REF!", "#N/A", *"3456"]), None),
        (POSTS.assign(score=["?", "no answer", *"3456"]), None),
        (POSTS.assign(score=["1,500", *"23456"]), None),
        (POSTS.assign(sorry=["Sorry!", "no"] * 3), None),
        (POSTS.assign(time=["0", "-1", *[DAY] * 4]), None),
        (POSTS.assign(time=range(6)), None),
        (POSTS.assign(time="15:30"), None),
        (POSTS.assign(time="03/04/2026"), None),
        (POSTS.assign(author="ann", user="bo"), "user"),
        (POSTS.assign(post_id=[1, 1, 1, 2, 2, 2]), "id"),
        (POSTS.rename(columns={"parent": "above"}), "above"),
        (CHATS.assign(step=range(6)), "step"),
        (CHATS.assign(turn=range(6), reference="x"), None),
        (POSTS.assign(sender=[*"xyz"] * 2, member_key=[*"uv"] * 3), None),
    ],
)
def test_the_last_setting_that_a_refusal_names_lets_the_file_be_read(own, rows, header):
    said = refusal(own("posts.csv", rows.to_csv(index=False), "threads"))
    setting = re.findall(r"own: (\{.*?\}\}+)(?=[.,])", said)[-1]
    ((key, value),) = yaml.safe_load(setting.replace("<its header>", str(header))).items()
    file = own("posts.csv", table="threads", **{key: yaml.safe_dump(value["threads"])})
    assert list(read_posts(file, QUESTION)[0].depth) == DEPTHS


@pytest.mark.parametrize(
    ("posts", "name"),
    [
        (POSTS.assign(time=range(6)), "time"),
        (POSTS.assign(author_id="ann", user_id="bo"), "user_id"),
        (POSTS.assign(post_id=[1, 1, 1, 2, 2, 2]), "id"),
        (POSTS.rename(columns={"parent": "above"}), "above"),
        (CHATS.assign(date=DAY), None),
        (CHATS.assign(turn=range(6), reference="x"), "reference"),
        (POSTS.assign(sender=[*"xyz"] * 2, member_key=[*"uv"] * 3), None),
    ],
)
def test_the_last_code_that_a_refusal_gives_lets_the_frame_be_read(posts, name):
    code = re.findall(r"(posts\.\w+\(.*?\))\.(?: |$)", refusal(posts))
    mended = eval(code[-1].replace("<its name>", repr(name)), {"posts": posts})
    assert list(read_posts(mended, QUESTION)[0].depth) == DEPTHS


def pasted(said):
    """Give `own.columns` as the command reads it from the first option that a message names."""
    words = shlex.split(re.search("`(--set .*?)`, or in config", said)[1])
    return parse_config(parse_args(read_arguments(words).snakemake)[1].config)["own"]["columns"]


@pytest.mark.parametrize("column", ["text", "writer's age", "meta.score", "a=b"])
@pytest.mark.parametrize("header", ["body", "Review body", 'it\'s "$5", or: so', "[a] b"])
def test_the_option_and_the_setting_for_a_column_can_be_pasted(own, column, header):
    said = own("posts.csv", "", "threads").naming(column, header)
    in_yaml = yaml.safe_load(said.partition("config.yaml, ")[2])["own"]["columns"]
    assert pasted(said) == in_yaml == {"threads": {column: header}}


@pytest.mark.parametrize(
    ("rows", "column"),
    [(POSTS.drop(columns="parent"), "parent_id"), (POSTS.assign(author="a", user="b"), "author")],
)
def test_a_missing_or_doubtful_column_is_refused_with_the_option(own, rows, column):
    said = refusal(own("posts.csv", rows.to_csv(index=False), "threads"))
    assert pasted(said.replace("<its header>", "My own")) == {"threads": {column: "My own"}}


def test_rival_predictions_are_named_as_a_shell_takes_them(own):
    file = own("said.csv", "id,label,my pred\n1,favor,none", "predictions")
    with pytest.raises(InputError) as caught:
        read_predictions(file, None)
    assert pasted(str(caught.value)) == {"predictions": {"label": "my pred"}}


def test_msg_id_and_utterance_need_no_remedy(own):
    rows = POSTS.rename(columns={"id": "msg_id"}).assign(utterance=list("uvwxyz"))
    assert list(read_posts(rows, QUESTION)[0].depth) == DEPTHS
    items = read_items(rows[["msg_id", "utterance"]], "tests")
    assert (list(items.item_id), list(items.text)) == (list("abcdef"), list("uvwxyz"))
    concept = read_concept(rows[["utterance"]].assign(message="Hi", label=["high", "low"] * 3))
    assert (set(concept.text), set(concept.context)) == (set("uvwxyz"), {"Hi"})
    assert read_prompts(rows) == list("uvwxyz")


def test_a_spelling_is_quoted_as_pandas_must_be_given_it():
    posts = POSTS.assign(sorry=["I'm So sorry", "no"] * 3)
    code = re.search(r"Series(\.replace\(.*?\))", refusal(posts))[1]
    mended = posts.assign(sorry=eval("posts.sorry" + code))
    assert list(read_posts(mended, QUESTION).values.sorry) == [1, 0] * 3


@pytest.mark.parametrize(("above", "header"), [(1, 0), (3, 0), (2, None)])
@pytest.mark.parametrize(
    ("rows", "read"),
    [
        (POSTS, lambda rows: read_posts(rows, QUESTION)[0]),
        (pd.DataFrame({"text": list("abcdef"), "label": ["high", "low"] * 3}), read_concept),
    ],
)
def test_a_header_under_a_title_is_found_with_its_number(tmp_path, rows, read, above, header):
    with pd.ExcelWriter(path := tmp_path / "titled.xlsx") as book:
        pd.DataFrame(["March"]).to_excel(book, header=False, index=False)
        rows.to_excel(book, startrow=above, index=False)
    with pytest.raises(InputError, match=f"Load it again with header={above},"):
        read(pd.read_excel(path, header=header, engine="calamine"))
    assert len(read(pd.read_excel(path, header=above, engine="calamine"))) == 6


def test_two_sheets_can_be_put_on_one(own, tmp_path):
    with pd.ExcelWriter(tmp_path / "posts.xlsx") as book:
        for name, rows in {"ann": POSTS[:3], "bo": POSTS[3:]}.items():
            rows.to_excel(book, sheet_name=name, index=False)
    assert "put their rows on one sheet" in refusal(own("posts.xlsx", table="threads"))
    POSTS.to_excel(tmp_path / "posts.xlsx", index=False)
    assert list(read_posts(own("posts.xlsx", table="threads"), QUESTION)[0].depth) == DEPTHS


def test_a_cell_that_must_be_filled_is_not_advised_to_be_read_as_empty():
    said = refusal(POSTS.assign(id=[*"abcde", "#NAME?"]))
    assert said.endswith("'#NAME?' is a formula's error. Correct it, or delete the row.")
    assert len(read_posts(POSTS[:5], QUESTION)[0]) == 5


def test_every_unknown_spelling_is_named_at_once():
    assert "Do the same for 3 and 4." in refusal(POSTS.assign(sorry=[0, 1, 2, 3, 4, 4]))


def test_long_ids_that_pandas_rounded_are_read_once_they_are_loaded_as_text(tmp_path):
    long = {letter: str(9 * 10**18 + n) for n, letter in enumerate("abcdef")}
    POSTS.replace(long).to_csv(path := tmp_path / "posts.csv", index=False)
    assert "dtype=str" in refusal(pd.read_csv(path))
    assert list(read_posts(pd.read_csv(path, dtype=str), QUESTION)[0].depth) == DEPTHS


def test_joined_files_and_empty_rows_need_no_remedy(own):
    parts = "".join(rows.to_csv(index=False) + ",,,\n" for rows in (POSTS[:3], POSTS[3:]))
    file = own("posts.csv", parts, "threads")
    assert list(read_posts(file, QUESTION)[0].depth) == DEPTHS
    assert "posts.csv: Rows dropped, as they repeat the header: 1 of 7." in file.notes
    assert list(read_posts(POSTS.reindex(range(8)), QUESTION)[0].depth) == DEPTHS


@pytest.mark.parametrize("broken", ["#NAME?", "", "x" * 20_001], ids=len)
def test_a_concept_loses_a_few_broken_texts_and_is_refused_for_many(own, broken, caplog):
    texts = pd.Series([broken, *(f"Text {n}" for n in range(9))])
    labelled = pd.DataFrame({"text": texts, "label": ["high", "low"] * 5})
    paired = pd.DataFrame({"high": texts, "low": "Other " + texts.str[:9]})
    for rows, left in (labelled, 9), (paired, 18):
        file = own("mine.csv", rows.to_csv(index=False), "concept")
        assert len(read_concept(file)) == len(read_concept(rows)) == left
        assert "1 of 10" in file.notes[1]
        assert "Rows left out" in caplog.messages[-1]
        with pytest.raises(InputError, match="Correct it, or delete the row"):
            read_concept(rows[:2])
    file = own("mine.csv", labelled.to_csv(index=False), "concept")
    assert read_prompts(file) == list(texts[1:])


def test_a_long_header_is_shown_to_its_end():
    wide = pd.DataFrame({f"f{n}": [n] for n in range(30)}).assign(text="Hello.", verdict="high")
    with pytest.raises(InputError, match=r"f9, \(12 more\), f22, .*, text, verdict\."):
        read_concept(wide)
