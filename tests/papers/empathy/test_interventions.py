import numpy as np
import pandas as pd
import pytest
from support import PRESETS
from support.planted import PROMPTS

from undertone.models.interface import Decoding, Generation
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Ablation, Addition
from undertone.papers.empathy.conditions import by_condition
from undertone.papers.empathy.design import FACETS, arms_of
from undertone.papers.empathy.generation import DISTURBANCE, GENERATIONS, Respondent
from undertone.papers.empathy.generation_side import complete, record_completions
from undertone.papers.empathy.interventions import ablate, sweep
from undertone.papers.empathy.materials import as_dialogues
from undertone.papers.empathy.settings import (
    AblationSettings,
    CompletionSettings,
    MatchingSettings,
    SteeringSettings,
)
from undertone.papers.empathy.workload import conditions
from undertone.workflow.settings import load_settings

AXES = np.eye(32, dtype=np.float32)
ARMS = [arm.name for arm in arms_of(FACETS)]
DIRECTIONS = pd.DataFrame(
    [
        (arm, name, int(arm != "resonance_raw"), sigma, AXES[axis])
        for number, arm in enumerate(ARMS)
        for name, sigma, axis in [
            *[(arm, 5.0, number), ("random_1", 2.0, 8), ("random_2", 3.0, 9)],
            *((f"covariance_{n}", 1.0, 9 + n) for n in range(1, 5)),
        ]
    ],
    columns=["arm", "direction", "layer", "sigma", "vector"],
)
STEERING = SteeringSettings(alphas=[-2, 0, 4, 8], max_new_tokens=6)
MATCHING = MatchingSettings(directions=2, per_prompt=1, kl_tokens=4)
THREE = PROMPTS[:3].assign(text=["Hello", "I am tired.", "Why?"])


@pytest.fixture
def decoder(tiny):
    return Decoder(tiny("llama"))


def says(decoder, reply):
    """Replace generation by `reply(edit)`, and an edit's divergence by its squared norm."""
    decoder.kl_divergence = lambda _, __, edits, tokens: [e.vector @ e.vector for e in edits]
    decoder.steer = lambda _, edits, __: [Generation(reply(edit), 6, "ok") for edit in edits]
    return decoder


def test_a_direction_is_added_at_its_own_scale(decoder):
    table, _ = sweep(Respondent(decoder, PROMPTS[:1]), DIRECTIONS, STEERING, MATCHING)
    rows = table[(table.alpha == 0) | ((table.arm == "recognition") & (table.alpha == -2))]
    edits = [None, Addition(1, -10 * AXES[2])]
    expected = decoder.steer(as_dialogues(PROMPTS[:1], "reply") * 2, edits, Decoding(6))
    assert rows.kind.tolist()[1:] == ["concept"]
    assert rows.text.tolist() == [reply.text for reply in expected]
    assert rows.text.nunique() == 2
    assert GENERATIONS.to_arrow(table).num_rows == table.generation_id.nunique()


def test_ablation_removes_each_facets_direction_and_the_random_ones(decoder):
    settings = AblationSettings(max_new_tokens=9, random_directions=2)
    table, _ = ablate(Respondent(decoder, PROMPTS[:1]), DIRECTIONS, settings, MATCHING)
    table = table[table.intervention == "ablate"]
    edits = [Ablation(AXES[axis]) for axis in (0, 2, 8, 9)]
    expected = decoder.steer(as_dialogues(PROMPTS[:1], "reply") * 4, edits, Decoding(9))
    assert table.direction.tolist() == ["resonance", "recognition", "random_1", "random_2"]
    assert table.text.tolist() == [reply.text for reply in expected]
    assert table.alpha.isna().all()


def test_random_directions_follow_the_largest_strength_that_does_not_degenerate(decoder):
    def reply(edit):
        """Resonance loops past α=4, and its raw peak says nothing at any strength."""
        pushes = np.zeros(2) if edit is None else edit.vector[:2]
        return "" if pushes[1] else "aaaab" if pushes[0] > 20 else "abcd"

    model = Respondent(says(decoder, reply), PROMPTS[:2])
    table = by_condition(sweep(model, DIRECTIONS, STEERING, MATCHING)[0])
    matched = table[table.direction == "covariance_1"].groupby("arm").alpha.agg(list).to_dict()
    assert matched == {
        "resonance": [4],
        "recognition": [8],
        "recognition_raw": [8],
        "recognition_generation": [8],
    }
    assert table.unique_ratio[table.degenerate].dropna().tolist() == [0.4]


@pytest.mark.parametrize("few", [None, 2])
def test_the_estimate_counts_the_replies_that_are_generated(few, decoder):
    matching = MATCHING.model_copy(update={"directions": 4, "per_prompt": 2})
    changes = {"random_matched": matching, "exploratory_prompts": few}
    settings = load_settings(PRESETS, {"preset": "laptop"}).empathy.model_copy(update=changes)
    model = Respondent(says(decoder, lambda _: "abcd"), THREE, exploratory=few)
    apart = DIRECTIONS.assign(layer=~DIRECTIONS.arm.str.endswith("raw") * 1)
    steered, _ = sweep(model, apart, settings.steering, matching)
    ablated, _ = ablate(model, apart, settings.ablation, matching)
    assert len(steered) + len(ablated) == sum(size or 3 for _, size in conditions(settings))


def test_only_what_no_verdict_reads_is_kept_to_the_exploratory_prompts(decoder):
    model = Respondent(says(decoder, lambda _: "abcd"), PROMPTS[:6], exploratory=2)
    ablation = AblationSettings(max_new_tokens=5, random_directions=1)
    parts = (
        sweep(model, DIRECTIONS, STEERING, MATCHING),
        ablate(model, DIRECTIONS, ablation, MATCHING),
    )
    table = pd.concat(replies for replies, _ in parts).fillna({"arm": "", "kind": ""})
    asked = table.groupby(["intervention", "arm", "kind"]).prompt_id.agg(frozenset)
    assert set(asked) == {frozenset(PROMPTS.prompt_id[:6]), frozenset({"p0", "p3"})}
    assert {key[:2] for key, ids in asked.items() if len(ids) == 6} == {
        *[("none", ""), ("intact", ""), ("mean_ablate", "recognition")],
        *(("steer", arm) for arm in ("resonance", "recognition", "recognition_raw")),
    }


def test_a_matched_direction_disturbs_as_much_on_the_prompts_that_it_answers(decoder):
    directions = DIRECTIONS[DIRECTIONS.arm == "resonance"].assign(sigma=0.5)
    settings = SteeringSettings(alphas=[0, 4], max_new_tokens=2)
    table, measured = sweep(Respondent(decoder, THREE), directions, settings, MATCHING)
    random = table[table.kind == "random_matched"]
    assert random.groupby("direction").prompt_id.agg(list).tolist() == [["p0", "p2"], ["p1"]]
    first = measured.iloc[0]
    edits = [Addition(1, 2 * AXES[0]), Addition(1, 2 * first.norm_ratio * AXES[10])]
    asked, unsteered = as_dialogues(THREE[::2], "reply"), list(table.text[table.alpha == 0][::2])
    real, matched = decoder.kl_divergence(asked, unsteered, edits, 4)
    assert (first.target_kl, first.kl) == pytest.approx((real, matched), rel=1e-3)
    assert matched == pytest.approx(real, rel=0.1)
    expected = decoder.steer(asked, edits[1:] * 2, Decoding(2))
    assert list(random.text[random.direction == "covariance_1"]) == [r.text for r in expected]
    assert DISTURBANCE.to_arrow(measured).num_rows == measured.used.sum() == 2


def test_a_direction_that_cannot_be_matched_is_recorded_and_answers_nothing(decoder):
    says(decoder, lambda _: "abcd")
    decoder.kl_divergence = lambda _, __, edits, tokens: [float(not e.vector[10]) for e in edits]
    table, measured = sweep(Respondent(decoder, THREE), DIRECTIONS, STEERING, MATCHING)
    assert measured.groupby("direction").used.mean().tolist() == [0, 1]
    assert set(table.direction[table.kind == "random_matched"]) == {"covariance_2"}


def test_mean_ablation_holds_a_direction_at_its_mean_in_the_intact_replies(decoder):
    settings = AblationSettings(max_new_tokens=5, random_directions=1)
    table, measured = ablate(Respondent(decoder, THREE), DIRECTIONS, settings, MATCHING)
    asked, intact = as_dialogues(THREE, "reply"), list(table.text[table.intervention == "intact"])
    means = np.mean([reading.layers for reading in decoder.activations(asked, intact)], axis=0)
    edit = Ablation(AXES[2], means[:, 2], 10 * np.linalg.norm(means, axis=1))
    expected = decoder.steer(asked, [edit] * 3, Decoding(5))
    rows = table.query("intervention == 'mean_ablate' and arm == 'recognition'")
    assert list(rows.text[rows.kind == "concept"]) == [reply.text for reply in expected]
    assert list(rows.direction[rows.kind != "concept"].str[-1]) == ["1", "2", "1"]
    assert (measured[["kl", "target_kl"]] > 0).all(axis=None)
    assert DISTURBANCE.to_arrow(measured).num_rows == 4


def test_a_model_that_says_nothing_has_no_mean_to_ablate_to(decoder):
    settings = AblationSettings(max_new_tokens=5, random_directions=1)
    model = Respondent(says(decoder, lambda _: ""), THREE)
    table, measured = ablate(model, DIRECTIONS, settings, MATCHING)
    assert (set(table.intervention), len(measured)) == ({"intact", "ablate"}, 0)


def test_an_instruction_follows_the_counsellors_system_prompt():
    assert as_dialogues(PROMPTS, "reply", "Be {brief}.")[0].system.endswith("client. Be {brief}.")
    assert as_dialogues(PROMPTS, "reply")[0].system.endswith("client.")


def test_only_recognition_items_are_completed_and_an_empty_completion_is_not_read(decoder):
    items = pd.DataFrame({"facet": ["resonance", *["recognition"] * 3], "item_id": [5, 6, 7, 8]})
    items = items.assign(high=[True, True, False, False], seeker_post="Hi", response=list("abcd"))
    completions = complete(decoder, items, CompletionSettings(max_new_tokens=4, items_per_level=1))
    assert completions.item_id.tolist() == [6, 7]
    completions["completion"] = ["", "well"]
    assert record_completions(decoder, completions).item_id.tolist() == [7] * 3
