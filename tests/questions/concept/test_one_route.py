"""The command and Python make the same of the same table."""

import pandas as pd
import pytest
import torch
import yaml
from support import ROOT
from support.scripted import Scripted
from support.workflow import copy_checkout, planned_jobs, undertone

import undertone as ut
from undertone.questions.concept import stages, tune
from undertone.questions.concept.settings import Round
from undertone.resources import PRESETS
from undertone.storage import read_table
from undertone.workflow.settings import load_settings

LAPTOP = load_settings(PRESETS, {"own": {"concept": "examples/politeness.csv"}})
SIZES = {"layers": [1], "strengths": [0.5, 1.0], "screening_prompts": 3, "max_new_tokens": 8}
SIZES |= {"kl_tokens": 2, "refits": 2, "random_directions": 4, "shuffles": 5, "max_prompts": 20}
SIZES |= {"practice_prompts": 6, "side_effect_prompts": 5, "side_effect_tokens": 8}


@pytest.fixture
def stages_of(monkeypatch, model, texts):
    """What `tune_steering` gives each stage, by default or with some arguments."""

    def run(**arguments):
        given = {"judges": {}}

        def fit_vectors(decoder, tried, tables, settings, seed, draws, suppress):
            given.update(methods=[name for name, _ in tried], settings=settings, seed=seed)
            given.update(draws=draws, fitting=decoder.batch_size)
            return {}

        def write_replies(decoder, *_):
            given["generating"] = decoder.batch_size
            return {}

        def judge_replies(judge, stage, *_):
            given["judges"][stage] = judge.instruments.model.spec.name
            given["encoder"] = judge.instruments.encoder
            return {"search": pd.DataFrame()}

        for stage in (fit_vectors, write_replies, judge_replies):
            monkeypatch.setattr(stages, stage.__name__, stage)
        monkeypatch.setattr(stages, "measure_side_effects", lambda *_: {})
        monkeypatch.setattr(tune, "load_metric", lambda name: name)
        monkeypatch.setattr(stages, "answer", lambda *_: given)
        monkeypatch.setattr(tune, "load_model", lambda name: Scripted(None, "yes_no", name))
        monkeypatch.setattr(tune, "load_encoder", lambda name, _: name)
        return tune.tune_steering(model.spec.id, texts, name="tact", **arguments)

    return run


def test_pythons_defaults_are_the_preset_laptops(stages_of):
    search = LAPTOP.steering_search.model_dump()
    given = stages_of()
    assert given.pop("settings").model_dump().items() <= search.items()
    assert given == {
        "methods": search["methods"],
        "encoder": search["relevance_encoder"],
        "judges": {
            stage: Round.of(stage).judge_among(LAPTOP.empathy.judges)
            for stage in LAPTOP.steering_search.stages()
        },
        "seed": LAPTOP.seed,
        "draws": LAPTOP.bootstrap_draws,
        "fitting": LAPTOP.batch_size.scoring,
        "generating": LAPTOP.batch_size.generation,
    }


@pytest.mark.parametrize(
    ("arguments", "judges"),
    [
        ({"judge": "mine"}, ["mine"] * 5),
        ({"test_judge": "mine"}, [tune.JUDGES[0]] * 4 + ["mine"]),
        ({"judge": "mine", "test_judge": "other"}, ["mine"] * 4 + ["other"]),
    ],
)
def test_a_judge_that_is_given_alone_also_tests(stages_of, arguments, judges):
    assert list(stages_of(**arguments)["judges"].values()) == judges


@pytest.mark.e2e
def test_a_hosted_judge_has_a_job_of_its_own_and_no_gpu(tmp_path):
    settings = "own={concept: examples/politeness.csv}", "empathy={judges: [flan-t5-base, gpt-4o]}"
    jobs = planned_jobs(copy_checkout(tmp_path), "--config", *settings)
    judging = [(job["rule"], job["gpu"]) for job in jobs if job["rule"].startswith("concept_judge")]
    assert judging == [("concept_judge", "1")] * 4 + [("concept_judge_hosted", "0")]


@pytest.mark.e2e
def test_the_command_and_python_give_equal_answers_numbers_and_vector(
    tiny, tmp_path, monkeypatch, caplog
):
    folders = {name: tiny(name).id for name in ("llama", "t5", "flan-t5", "bert")}
    entries = {name: {"id": folder, "min_option_mass": 0} for name, folder in folders.items()}
    entries["bert"] = {"id": folders["bert"], "task": "embedding"}
    settings = {
        "models": entries,
        "empathy": {"models": ["llama"], "judges": ["t5", "flan-t5"]},
        "steering_search": SIZES | {"relevance_encoder": "bert"},
    }
    (checkout := tmp_path / "command").mkdir()
    (copy_checkout(checkout) / "config.yaml").write_text(yaml.safe_dump(settings))
    texts = pd.read_csv(ROOT / "examples" / "politeness.csv")
    texts = pd.concat([texts, texts.head(2)], ignore_index=True)
    texts.to_csv(checkout / "tact.csv", index=False)
    # The number of threads decides the last bits of a sum.
    undertone(checkout, "concept", "--data", "tact.csv", "--cores", str(torch.get_num_threads()))

    monkeypatch.chdir(tmp_path)  # so that no call is answered from the command's cache
    judge, last = (ut.load_model(folders[name], min_option_mass=0) for name in ("t5", "flan-t5"))
    models = {"judge": judge, "test_judge": last, "relevance_encoder": folders["bert"]}
    result = ut.tune_steering(folders["llama"], texts, name="tact", **models, **SIZES)

    run = checkout / "results" / "tact"
    for path, ours in {
        "answers": result.answers,
        "empathy/concept_search": result.search,
        "empathy/concept_comparisons": result.comparisons,
        "empathy/concept_controls": result.controls,
        "empathy/concept_side_effects": result.side_effects,
        "empathy/concept/llama/test/scored": result.replies,
    }.items():
        stored = read_table(run / f"{path}.parquet").drop(columns="model", errors="ignore")
        assert set(stored) == set(ours)
        ours = ours[list(stored)].astype(stored.dtypes)
        pd.testing.assert_frame_equal(ours, stored, check_exact=True, obj=path)
    assert result.comparisons.ci_low.nunique() > 20  # so the equal numbers are not all null or 0
    assert ut.Direction.load(run / "empathy/export/llama/tact.safetensors") == result.direction
    dropped = "Rows merged, as they repeat a text: 2 of"
    assert dropped in caplog.text
    assert dropped in " ".join(read_table(run / "own_tables.parquet").sentence)
