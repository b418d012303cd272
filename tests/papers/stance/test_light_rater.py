import re
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from support.scripted import Scripted
from support.stances import items

from undertone.annotation.sici import rubric
from undertone.annotation.sici.features import text_cues
from undertone.annotation.sici.light_rater import ASKED, FILES, LEARNED, load_light_rater
from undertone.annotation.sici.rating import rate_items, sici
from undertone.errors import InputError
from undertone.inputs.items.stance import DIMENSIONS
from undertone.papers.stance.analysis.raters import (
    describe_rater,
    own_control_labels,
    rater_controls,
)
from undertone.papers.stance.corpora import read_semeval
from undertone.papers.stance.items import REFERENCE_FILES
from undertone.papers.stance.light_training import SCORES, fit_light_rater, training_scores
from undertone.papers.stance.settings import HasLightRater
from undertone.resources import PACKAGE, PRESETS
from undertone.workflow.settings import load_settings

SETTINGS = load_settings(PRESETS, {"preset": "laptop"})


def small_model(name="flan-t5-base"):
    """Its answers follow the level that the text hides, and all lie near the scale's top."""

    def answer(prompt):
        level = re.search(r"lv(\d)", prompt)
        return level and 0.2 - 0.04 * int(level[1])

    model = Scripted(answer)
    model.spec = SETTINGS.model(name)
    return model


def tweets(rng, n):
    """Context is high in replies, and every other dimension is the hidden level."""
    level, reply = rng.integers(5, size=n), rng.random(n) < 0.3
    shown = items(
        ["favor"] * n, text=np.char.add(np.where(reply, "@a lv", "a lv"), level.astype(str))
    )
    scores = dict.fromkeys(DIMENSIONS, level) | {"context": np.where(reply, 3, 1)}
    return shown, shown[["item_id"]].assign(**scores)


def test_it_learns_what_the_model_cannot_judge_and_uses_the_whole_scale(rng):
    light = fit_light_rater(small_model(), *tweets(rng, 300))
    shown, truth = tweets(rng, 100)
    plain, rated = (
        rate_items(small_model(), shown),
        rate_items(model := small_model(), shown, light),
    )
    assert (plain.scope.min() > 3, abs(plain.context.corr(truth.context)) < 0.2) == (True, True)
    assert rated.context[truth.context == 3].min() > rated.context[truth.context == 1].max()
    for name in ("scope", "pragmatics", "polarity_gap"):
        assert rated[name].corr(truth[name]) > 0.95
        assert (rated[name].min(), rated[name].max()) == pytest.approx((0, 4), abs=0.51)
    assert len(model.asked) == len(ASKED) * len(shown)


def test_an_entailment_model_judges_seven_statements_of_which_three_mean_hard():
    class Entails(Scripted):
        def choose(self, prompts, options):
            self.pairs = [(prompt.premise, *prompt.hypotheses) for prompt in prompts]
            return super().choose(prompts, options)

    model = Entails(lambda _: 1.0)
    model.spec = SETTINGS.model("deberta-v3-base-nli")
    scores = sici(items(["none"]), model, light=False)[list(DIMENSIONS)].iloc[0]
    assert list(scores.index[scores == 4]) == ["pragmatics", "knowledge", "context"]
    assert sici(items(["none"]), model).sici.between(0, 1).all()
    assert (len(model.pairs), model.pairs[0]) == (7, ("<i0>", "This text mentions cats."))


def test_the_tables_and_the_ledger_name_the_dimensions_that_it_scored(rng, bootstrap):
    shown, truth = tweets(rng, 30)
    helped = rate_items(small_model(), shown, load_light_rater(small_model().spec))
    ratings = pd.concat([helped, rate_items(small_model("flan-t5-large"), shown)])
    controls = rater_controls(shown, ratings, own_control_labels(truth), bootstrap)
    marked = controls[controls.light]
    assert (set(marked.rater), tuple(marked.dimension)) == ({"flan-t5-base"}, LEARNED)
    assert "fitted on tweets, scored visibility, scope," in describe_rater(controls, "flan-t5-base")
    assert "light" not in describe_rater(controls, "flan-t5-large")


def test_a_users_items_of_any_form_get_scores_in_range_or_a_reason():
    texts = ["lv0 " + "Long NATO words @a #BigTag, said Ann. " * 300, "lv4", "lv2 ?! 猫", "unread"]
    rated = sici(
        pd.DataFrame({"text": texts, "target": "?"}, [7, 7, 1, 0]), small_model(), light=True
    )
    assert rated.status.tolist() == ["ok", "ok", "ok", "too_long"]
    scores = rated[list(DIMENSIONS)].to_numpy()
    assert ((scores[:3] >= 0) & (scores[:3] <= 4)).all()
    assert np.isnan([*scores[3], rated.sici.iloc[3]]).all()


def test_cues_on_a_worked_tweet():
    cues = text_cues(items(["none"], text=".@bob But does Ann like cats? #BigCats")).iloc[0]
    expected = {"length": 5 / 25, "target_overlap": 1}
    expected |= dict.fromkeys(["opens_with_mention", "opens_mid_thought", "question"], 1)
    expected |= dict.fromkeys(["mentions", "hashtags", "names_in_hashtags"], 1 / 7)
    assert cues[cues > 0].to_dict() == pytest.approx(expected | {"names": 2 / 7})


def test_another_model_another_rubric_and_too_few_tweets_are_refused(rng, monkeypatch):
    with pytest.raises(InputError, match="No light rater has been fitted to 'flan-t5-small'"):
        sici(items(["none"]), small_model("flan-t5-small"), light=True)
    with pytest.raises(InputError, match="takes 200 scored tweets, and there are 50"):
        fit_light_rater(small_model(), *tweets(rng, 50))
    rubrics = rubric.load_prompts("annotation/sici/rubric.yaml")
    rubrics["scope"]["yes_no"] += "Think."
    monkeypatch.setattr(rubric, "load_prompts", lambda _: rubrics)
    with pytest.raises(InputError, match="has changed since"):
        load_light_rater(small_model().spec)


def test_each_shipped_one_can_be_named_and_reads_todays_cues(tmp_path):
    assert {path.stem for path in PACKAGE.glob(FILES)} == set(get_args(HasLightRater))
    for name in get_args(HasLightRater):
        light = load_light_rater(SETTINGS.model(name))
        assert set(text_cues(items(["none"]))) < set(light.weights["context"])
        light.save(path := tmp_path / "again.yaml")
        assert path.read_text() == (PACKAGE / FILES.replace("*", name)).read_text()


def test_only_the_first_rater_is_helped():
    swapped = {"rater": "flan-t5-large", "more_raters": ["flan-t5-base"]}
    stance = load_settings(PRESETS, {"preset": "laptop", "stance": swapped}).stance
    assert SETTINGS.stance.has_light_rater(SETTINGS.stance.rater)
    assert not any(map(stance.has_light_rater, stance.raters))


def test_the_training_set_is_training_tweets_outside_the_reference_set():
    stored = pd.read_csv(PACKAGE / SCORES)
    reference = pd.concat(map(pd.read_csv, PACKAGE.glob(REFERENCE_FILES)))
    assert list(stored) == list(reference)
    assert stored.item_id.str.startswith("semeval-train-").all()
    assert not stored.checksum.isin(reference.checksum).any()


def test_the_real_training_set_is_whole(real_data):
    assert len(training_scores(read_semeval(real_data / "semeval2016/stancedataset.zip"))) == 460
