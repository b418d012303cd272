"""How a predictor's scores become labels: by batch calibration, and from entailment."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from support.scripted import Scripted
from support.stances import items

from undertone.errors import InputError
from undertone.inputs.items.stance import DIMENSIONS
from undertone.models.interface import Choice
from undertone.papers.stance.items import LABELS
from undertone.papers.stance.methods.catalogue import load_methods
from undertone.papers.stance.methods.exemplars import choose_exemplars
from undertone.papers.stance.methods.run import MethodInputs, run_methods
from undertone.papers.stance.prediction import label_bias, zero_shot
from undertone.resources import PRESETS
from undertone.status import Status
from undertone.workflow.settings import load_settings
from undertone.workflow.substitutions import substitutions

ITEMS = items(list(LABELS) * 8, corpus=["semeval"] * 12 + ["vast"] * 12)
LEANS = {"semeval": [0, 3, 0], "vast": [3, 0, 0]}


class Biased(Scripted):
    """It knows each item's label, and leans to another in each corpus. Caution makes it abstain."""

    def __init__(self, odd=None):
        super().__init__(None)
        self.odd = odd or {}

    def choose(self, prompts, options):
        return [self._biased(prompt.user, options) for prompt in prompts]

    def _biased(self, prompt, options):
        item = ITEMS.iloc[int(re.search(r"<i(\d+)>", prompt)[1])]
        logits = np.equal(options, item.label) + np.array(LEANS[item.corpus])
        logits[options.index("none")] += 2 * ("in doubt" in prompt)
        shares = dict(zip(options, softmax(logits), strict=True))
        return self.odd.get(item.item_id, Choice(max(shares, key=shares.get), shares, Status.OK))


def test_each_corpus_loses_its_own_bias_and_no_gold_label_is_read():
    model, blind = Biased(), ITEMS.drop(columns="label")
    assert zero_shot(model, blind).label.tolist() == ["against"] * 12 + ["favor"] * 12
    calibrated = zero_shot(model, blind[::-1], label_bias(model, blind))
    assert calibrated.label.tolist() == ITEMS.label[::-1].tolist()


def test_an_answer_without_probabilities_is_null_and_a_probability_of_zero_is_read():
    odd = {
        "i0": Choice(None, None, Status.REFUSED),
        "i1": Choice("against", None, Status.OK),
        "i14": Choice("none", {"favor": 0.0, "against": 0.0, "none": 1.0}, Status.OK),
    }
    rows = zero_shot(Biased(odd), ITEMS, label_bias(Biased(odd), ITEMS))
    assert rows.status.tolist() == ["refused", "unreadable"] + ["ok"] * 22
    assert (rows.label.count(), rows.label[14]) == (22, "none")


def test_the_methods_lose_the_zero_shot_bias_and_keep_their_own_shift(rng):
    plan = load_settings(PRESETS, {}).stance.interventions
    model, shown = Biased(), ITEMS.iloc[[20, 3, 13]]
    training = items(list(LABELS), "t")
    exemplars = choose_exemplars(
        shown, training, None, lambda texts: np.ones((len(texts), 1)), plan.retrieval, rng
    )
    ratings = shown[["item_id"]].assign(**dict.fromkeys(DIMENSIONS, pd.Series({3: 1, 13: 1})))
    inputs = MethodInputs(shown, exemplars, ratings, None, label_bias(model, ITEMS))
    methods = load_methods(["model_vote", "be_cautious", "sici_aware"], [])
    rows = run_methods(model, methods, inputs, plan.notes, 0).fillna("null")
    assert rows.groupby("method").label.agg(list).to_dict() == {
        "model_vote": ["none", "favor", "against"],
        "be_cautious": ["none"] * 3,
        "sici_aware": ["null", "favor", "against"],
    }


def test_a_model_without_log_probabilities_and_a_small_corpus_are_refused():
    with pytest.raises(InputError, match="'scripted' gives no log-probabilities"):
        label_bias(Scripted(lambda _: "none"), ITEMS)
    with pytest.raises(InputError, match="10 items of each corpus, and one has 9"):
        label_bias(Biased(), ITEMS.head(21))


def test_it_is_a_substitution_and_a_hosted_model_is_refused_before_the_run():
    def calibrating(name):
        given = {"preset": "open", "stance": {"calibrate_labels_of": [name]}}
        settings = load_settings(PRESETS, given)
        settings.stance.check_calibration(settings.model)
        return substitutions(PRESETS, settings, "stance")

    assert "calibrate_labels_of: gpt-4o in place of none" in calibrating("gpt-4o")
    with pytest.raises(InputError, match="'claude-haiku-4-5' gives no log-probabilities"):
        calibrating("claude-haiku-4-5")


def test_an_entailment_model_says_none_where_it_supports_neither_stance():
    log_odds = {"<i0>": (2, -6), "<i1>": (-7, -3), "<i2>": (-5, -6), "<i3>": None}

    class Entails(Scripted):
        def choose(self, prompts, options):
            assert prompts[0].hypotheses[options.index("against")].endswith("is against cats.")
            return [
                Choice(options[0], None, Status.OK, dict(zip(options, scores, strict=True)))
                if (scores := log_odds[prompt.premise])
                else Choice(None, None, Status.TOO_LONG)
                for prompt in prompts
            ]

    model = Entails(None)
    model.spec = load_settings(PRESETS, {}).model("deberta-v3-base-nli")
    rows = zero_shot(model, ITEMS.head(4))
    assert rows.label.fillna(rows.status).tolist() == [*LABELS, "too_long"]


def test_an_entailment_model_cannot_take_the_methods():
    settings = load_settings(PRESETS, {"stance": {"predictors": ["deberta-v3-base-nli"]}})
    with pytest.raises(InputError, match="reads no instructions"):
        settings.stance.check_first_predictor(settings.model)
