import numpy as np
import pandas as pd
import pytest
from support import PRESETS
from support.planted import PROMPTS

from undertone.empathy.activations import complete, record_completions
from undertone.empathy.arms import arms_of
from undertone.empathy.conditions import by_condition
from undertone.empathy.dialogue import as_dialogues
from undertone.empathy.facets import FACETS
from undertone.empathy.interventions import ablate, sweep
from undertone.empathy.settings import AblationSettings, SteeringSettings
from undertone.empathy.tables import GENERATIONS
from undertone.empathy.workload import steering_conditions
from undertone.models.interface import Decoding, Generation
from undertone.models.local.decoder import Decoder
from undertone.models.local.edits import Ablation, Addition
from undertone.settings import load_settings

AXES = np.eye(32, dtype=np.float32)
ARMS = [arm.name for arm in arms_of(FACETS)]
DIRECTIONS = pd.DataFrame(
    [
        (arm, name, 1, sigma, AXES[axis])
        for number, arm in enumerate(ARMS)
        for name, sigma, axis in [(arm, 5.0, number), ("random_1", 2.0, 8), ("random_2", 3.0, 9)]
    ],
    columns=["arm", "direction", "layer", "sigma", "vector"],
)
STEERING = SteeringSettings(
    alphas=[-2, 0, 4, 8], max_new_tokens=6, random_directions=1, random_alphas=[-2]
)


@pytest.fixture
def decoder(tiny):
    return Decoder(tiny("llama"))


def says(decoder, reply):
    """Replace generation by `reply(edit)`."""
    decoder.steer = lambda _, edits, __: [Generation(reply(edit), 6, "ok") for edit in edits]
    return decoder


def test_each_kind_of_direction_is_added_at_its_own_scale(decoder):
    table = sweep(decoder, PROMPTS[:1], DIRECTIONS, STEERING)
    rows = table[(table.alpha == 0) | ((table.arm == "recognition") & (table.alpha == -2))]
    edits = [None, *(Addition(1, v) for v in (-10 * AXES[2], -4 * AXES[8], -10 * AXES[8]))]
    expected = decoder.steer(as_dialogues(PROMPTS[:1], "reply") * 4, edits, Decoding(6))
    assert rows.kind.tolist()[1:] == ["concept", "random", "random_equal_norm"]
    assert rows.text.tolist() == [reply.text for reply in expected]
    assert rows.text.nunique() > 2
    assert GENERATIONS.to_arrow(table).num_rows == table.generation_id.nunique()


def test_ablation_removes_each_facets_direction_and_the_random_ones(decoder):
    settings = AblationSettings(max_new_tokens=9, random_directions=2)
    table = ablate(decoder, PROMPTS[:1], DIRECTIONS, settings)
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

    table = by_condition(sweep(says(decoder, reply), PROMPTS[:2], DIRECTIONS, STEERING))
    random = table[table.kind == "random"].groupby("arm").alpha.agg(list).to_dict()
    assert random == {
        "resonance": [-2, 4],
        "recognition": [-2, 8],
        "recognition_raw": [8],
        "recognition_generation": [8],
    }
    assert table.unique_ratio[table.degenerate].dropna().tolist() == [0.4]


def test_the_estimate_counts_the_conditions_that_the_sweep_runs(decoder):
    settings = load_settings(PRESETS, {"preset": "laptop"}).empathy.steering
    table = sweep(says(decoder, lambda _: "abcd"), PROMPTS[:1], DIRECTIONS, settings)
    assert len(table) == steering_conditions(settings)


def test_only_recognition_items_are_completed_and_an_empty_completion_is_not_read(decoder):
    items = pd.DataFrame({"facet": ["resonance", *["recognition"] * 2], "item_id": [5, 6, 7]})
    completions = complete(
        decoder, items.assign(frame="counselling", seeker_post="Hi", response=["a", "b", "cd"]), 4
    )
    assert completions.item_id.tolist() == [6, 7]
    completions["completion"] = ["", "well"]
    assert record_completions(decoder, completions).item_id.tolist() == [7] * 3
