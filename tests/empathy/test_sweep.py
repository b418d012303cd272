"""From directions to verdicts, with a judge whose answers are planted."""

import re

import numpy as np
import pandas as pd
import pytest
from support.scripted import Scripted

from undertone.empathy.controls import coarse_control
from undertone.empathy.dialogue import as_dialogues
from undertone.empathy.dose import prompt_slopes
from undertone.empathy.evidence import coarse_controls, dose_order
from undertone.empathy.figures import dose_response
from undertone.empathy.judging import judge
from undertone.empathy.settings import SteeringSettings
from undertone.empathy.steering import sweep
from undertone.models.decoder import Addition, Decoder
from undertone.models.interface import Decoding
from undertone.report.verdict import Verdict, decide

PROMPTS = pd.DataFrame(
    {"prompt_id": [f"p{n}" for n in range(30)], "emotional": np.arange(30) < 20, "text": "Hello"}
)


def replies(slope):
    """Each reply states its own warmth, which α raises by `slope`."""
    doses = [("none", "none", 0.0), *(("steer", "resonance", alpha) for alpha in (-8.0, 4.0, 8.0))]
    rows = [
        (f"{p.prompt_id}{alpha}", kind, direction, alpha, p.prompt_id, f"warmth {warmth:.4f}")
        for p in PROMPTS.itertuples()
        for kind, direction, alpha in doses
        for warmth in [0.3 + 0.3 * p.emotional + p.Index / 1000 + slope * alpha]
    ]
    columns = ["generation_id", "intervention", "direction", "alpha", "prompt_id", "text"]
    return pd.DataFrame(rows, columns=columns).assign(model="m")


def reads_warmth(prompt):
    return float(re.search(r"warmth (0\.\d+)", prompt)[1])


def verdicts(generations, answer, bootstrap):
    scores = judge(Scripted(answer), generations, PROMPTS)
    controls = coarse_control(scores, generations, PROMPTS, bootstrap)
    evidence = [*coarse_controls(controls), *dose_order(scores, generations, controls, bootstrap)]
    return {e.claim_id: (decide(e)[0], e.value) for e in evidence}


def test_the_sweep_adds_alpha_sigma_times_the_direction(tiny):
    decoder, vector = Decoder(tiny("llama")), np.eye(32, dtype=np.float32)[3]
    directions = pd.DataFrame(
        [{"direction": "resonance", "layer": 1, "sigma": 50.0, "vector": vector}]
    )
    settings = SteeringSettings(alphas=[-2, 0, 4], max_new_tokens=6)
    table = sweep(decoder, PROMPTS[:1], directions, settings)
    additions = [None, Addition(1, -100 * vector), Addition(1, 200 * vector)]
    expected = decoder.steer(as_dialogues(PROMPTS[:1], "reply") * 3, additions, Decoding(6))
    assert table.text.tolist() == [reply.text for reply in expected]
    assert (table.alpha.tolist(), table.text.nunique()) == ([0, -2, 4], 3)
    assert table.generation_id.is_unique


def test_a_planted_dose_response_holds(bootstrap):
    found = verdicts(replies(slope=0.02), reads_warmth, bootstrap)
    assert found["E2"] == (Verdict.HOLDS, 1)
    assert found["E7"] == (Verdict.HOLDS, pytest.approx(0.02 * 8 * 6))


def test_a_flat_response_is_no_null_without_the_fine_control(bootstrap):
    assert verdicts(replies(slope=0), reads_warmth, bootstrap)["E7"][0] == Verdict.NOT_RUN


def test_a_judge_that_answers_at_random_makes_it_unmeasurable(rng, bootstrap):
    found = verdicts(replies(slope=0.02), lambda _: float(rng.random()), bootstrap)
    assert found["E2"][0] != Verdict.HOLDS
    assert found["E7"][0] == Verdict.UNMEASURABLE


def test_the_judge_is_blind_and_an_absent_reply_is_null(bootstrap):
    generations, model = replies(slope=0.02), Scripted(reads_warmth)
    generations.loc[[0, 5], "text"] = [None, ""]
    scores = judge(model, generations, PROMPTS)
    assert not any(re.search("steer|resonance|alpha", prompt) for prompt in model.asked)
    assert scores.status[scores.score.isna()].tolist() == ["no_text"] * 4
    controls = coarse_control(scores, generations, PROMPTS, bootstrap)
    table = dose_response.tabulate(scores, generations, controls, bootstrap).query(
        "facet == 'resonance'"
    )
    assert table.n.tolist() == [28, 29, 29]
    assert table.value.tolist() == pytest.approx([-0.96, 0.48, 0.96])


def test_a_prompts_slope_is_least_squares_through_its_baseline():
    curve = pd.DataFrame({"prompt_id": "p", "alpha": [-4.0, 2, 8], "change": [1.0, np.nan, 5]})
    assert prompt_slopes(curve)["p"] == pytest.approx(np.polyfit([-4, 0, 8], [1, 0, 5], 1)[0])
