import numpy as np
import pandas as pd
import pytest
from support import SAMPLE
from support.scripted import Scripted
from support.stances import items

from undertone.annotation.sici.rating import rate_items
from undertone.inputs.items.stance import DIMENSIONS
from undertone.inputs.tables.sources import OwnFile
from undertone.papers.stance.corpora import read_semeval, read_vast, read_vast_train
from undertone.papers.stance.items import (
    REFERENCE_FILES,
    collect_items,
    first_items,
    reference_scores,
    sample_items,
    training_items,
)
from undertone.papers.stance.own_items import training_for_own_items
from undertone.papers.stance.prediction import zero_shot
from undertone.resources import PACKAGE, load_prompts


def corpora(folder):
    semeval = read_semeval(folder / "semeval2016/stancedataset.zip")
    return semeval, read_vast(folder / "vast/vast_test.csv")


@pytest.mark.parametrize(
    ("ask", "answer", "rates_by"),
    [(rate_items, 0.5, "yes_no"), (rate_items, "2", "scale"), (zero_shot, "none", "scale")],
)
def test_no_prompt_depends_on_the_gold_label(ask, answer, rates_by):
    first, second = (Scripted(lambda _: answer, rates_by) for _ in range(2))
    ask(first, items(["favor"]))
    ask(second, items(["against"]))
    assert first.asked == second.asked
    assert len(set(first.asked)) == len(first.asked)
    assert all("<i0>" in prompt for prompt in first.asked)


def test_every_level_of_every_dimension_has_an_anchor():
    rubrics = load_prompts("annotation/sici/rubric.yaml")
    assert tuple(rubrics) == DIMENSIONS
    assert all(f"\n{level}: " in r["scale"] for r in rubrics.values() for level in range(5))


def test_one_unread_dimension_leaves_the_index_null():
    unread = load_prompts("annotation/sici/rubric.yaml")["context"]["scale"].splitlines()[0]
    model = Scripted(lambda text: None if "<i1>" in text and unread in text else "1", "scale")
    whole, partial = rate_items(model, items(["none", "none"])).itertuples()
    assert (whole.sici, whole.status) == (pytest.approx(0.25), "ok")
    assert (np.isnan(partial.sici), partial.scope, partial.status) == (True, 1, "too_long")


def test_samples_nest_and_keep_the_labels_shares():
    pool = items(["none"] * 40 + ["favor"] * 120, corpus=["semeval", "vast"] * 80)
    small, large = (sample_items(pool, size, np.random.default_rng(3)) for size in (8, 20))
    assert small.groupby(["corpus", "label"]).size().tolist() == [6, 2, 6, 2]
    assert small.equals(first_items(large, 8))


def test_a_reference_score_goes_only_to_the_text_that_was_scored(rng):
    shown = collect_items(*corpora(PACKAGE.parents[1] / "sample"))
    scored = reference_scores(shown)
    assert set(scored.item_id) == set(sample_items(shown, 24, rng).item_id)
    assert reference_scores(shown.assign(text=shown.text + "!")).empty


def test_the_reference_files_hold_ids_and_scores_alone():
    stored = pd.concat(map(pd.read_csv, PACKAGE.glob(REFERENCE_FILES)))
    assert list(stored) == ["item_id", "checksum", *DIMENSIONS]
    assert set(stored[list(DIMENSIONS)].stack()) == set(range(5))


def test_the_real_reference_sets_are_whole(real_data):
    semeval, vast = corpora(real_data)
    shown = collect_items(semeval, vast)
    assert reference_scores(shown).merge(shown).corpus.value_counts().tolist() == [100, 100]
    assert len(reference_scores(training_items(semeval, None, shown))) == 100


def test_no_training_item_has_a_test_items_text(tmp_path):
    under_test = items(["none"], text="Cats are FINE, really.")
    tweets = items(["favor"] * 2, "t", split="train", text=["cats are fine  really", "Dogs."])
    path = tmp_path / "vast_train.csv"
    path.write_text(
        "post,label,type_idx,new_id,topic_str\nCats are fine - really!,1,1,7,cats\nOwls.,0,1,8,owls"
    )
    training = training_items(tweets, read_vast_train(path), under_test)
    assert training[["item_id", "corpus", "label"]].to_numpy().tolist() == [
        ["t1", "semeval", "favor"],
        ["vast-train-8", "vast", "against"],
    ]


def test_own_items_take_the_users_training_items_or_else_semevals(tmp_path):
    semeval = read_semeval(SAMPLE / "semeval2016/stancedataset.zip")
    mine = pd.DataFrame({"text": ["Under test."]})
    (path := tmp_path / "training.csv").write_text(
        "text,target,label\nunder TEST,cats,none\nYes.,cats,favor\nNo.,cats,against\n"
    )
    file = OwnFile("stance_training", path, {}, {})
    assert training_for_own_items(mine, file, semeval).text.tolist() == ["No.", "Yes."]
    assert set(training_for_own_items(mine, None, semeval).split) == {"train"}
    assert training_for_own_items(mine, None, None).empty
