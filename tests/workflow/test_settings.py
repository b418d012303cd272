from pathlib import Path

import pytest
import yaml
from support import PRESETS, ROOT

from undertone.errors import InputError
from undertone.questions.concept.settings import SearchSettings
from undertone.questions.concept.tune import search_settings
from undertone.workflow.command.arguments import with_cores
from undertone.workflow.settings import load_settings
from undertone.workflow.substitutions import substitutions

EXAMPLE = ROOT / "examples" / "stance.csv"


def test_each_layer_goes_over_the_last():
    given = {"preset": "laptop", "empathy": {"steering": {"alphas": ["0", "3"]}}, "seed": "7"}
    settings = load_settings(PRESETS, given)
    assert settings.empathy.steering.alphas == [0, 3]
    assert settings.empathy.steering.max_new_tokens == 96
    assert settings.empathy.matched_pairs == 50
    assert (settings.name, settings.seed, settings.sample_data) == ("laptop", 7, False)


def test_a_preset_has_its_own_values_for_a_users_data_and_the_users_go_over_them():
    def steered(**given):
        return load_settings(PRESETS, {"preset": "laptop", **given}).empathy.models

    own = {"concept_pairs": EXAMPLE}
    assert (len(steered()), steered(own=own)) == (2, ["smollm2-135m"])
    assert steered(own=own, empathy={"models": ["smollm2-360m"]}) == ["smollm2-360m"]


def test_values_as_the_command_line_delivers_them():
    given = {"studies": "stance,threads", "name": 2026, "data_dir": "~/corpora"}
    settings = load_settings(PRESETS, given | {"stance": {"items_per_corpus": "null"}})
    assert (settings.studies, settings.name) == (["stance", "threads"], "2026")
    assert settings.data_dir == Path.home() / "corpora"
    assert settings.stance.items_per_corpus is None


def test_a_user_adds_a_model_beside_the_catalogues():
    given = {
        "models": {"mine": {"id": "me/mine"}},
        "stance": {"predictors": ["mine", "flan-t5-base"]},
    }
    assert load_settings(PRESETS, given).model("mine").id == "me/mine"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"sead": 1}, "sead: there is no such setting. Did you mean seed?"),
        ({"threads": {"loss": {"gama": 1}}}, r"threads.loss.gama: .* threads.loss.gamma\?"),
        ({"preset": "labtop"}, "no preset 'labtop'. Choose one of: laptop, open, paper, sample"),
        ({"seed": -1}, r"seed: .*\(got -1\)"),
        ({"name": "../elsewhere"}, "name: "),
        ({"studies": ["stance", "stance"]}, "lists a value twice"),
        ({"studies": "stanse"}, "studies: must be `all`, or some of empathy, stance, threads"),
        ({"stance": {"rater": "minilm"}}, "stance.rater: 'minilm' is not among .* language models"),
        ({"threads": {"encoder": "minilm"}}, "encoder and labeller.encoder must differ"),
        ({"threads": {"events": {"test": ["museum-theft"]}}}, "one split only"),
        ({"empathy": {"steering": {"alphas": [2, 4]}}}, "must hold 0"),
        ({"empathy": {"models": ["gpt-4o"]}}, "empathy.models: .* local language models"),
        ({"models": {"m": {"id": "m", "provider": "opnai"}}}, "'opnai' is not among the providers"),
        ({"models": {"minilm": {"provider": "openai"}}}, "a model for embedding runs locally"),
        ({"models": {"gpt-4o": {"parameters": {"n": 2}}}}, "parameters may not set n"),
        ({"providers": {"mine": {"base_url": "localhost:8000"}}}, "must be an address such as"),
        ({"budget": -1}, "budget: "),
    ],
)
def test_a_wrong_setting_is_named(given, message):
    with pytest.raises(InputError, match=message):
        load_settings(PRESETS, given)


@pytest.mark.parametrize(
    "provider",
    [
        {"key_variable": "sk-secret"},
        {"api_key": "sk-secret"},
        {"base_url": "https://me:sk-secret@example.org/v1"},
        {"base_url": "https://example.org/v1?key=sk-secret"},
    ],
)
def test_a_key_in_the_settings_is_refused_and_not_said_back(provider):
    with pytest.raises(InputError, match=r"providers\.openai") as caught:
        load_settings(PRESETS, {"providers": {"openai": provider}})
    assert "sk-secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("typed", "meant"), [("null", None), ("None", None), ("$2.5", 2.5), (0, 0)]
)
def test_a_budget_as_it_is_typed(typed, meant):
    assert load_settings(PRESETS, {"budget": typed}).budget == meant


def test_substitutions_are_what_differs_from_the_paper():
    swapped = {"labeller": {"teacher": "flan-t5-base"}, "encoder": "minilm-l12"}
    settings = load_settings(PRESETS, {"preset": "open", "threads": swapped})
    assert substitutions(PRESETS, settings, "threads") == [
        "labeller.teacher: flan-t5-base in place of llama-3-8b",
        "encoder: minilm-l12 in place of deberta-base",
    ]


def test_another_model_under_the_papers_name_is_a_substitution():
    given = {"preset": "open", "models": {"phi-4": {"id": "tiny"}}, "bootstrap_draws": 9}
    assert substitutions(PRESETS, load_settings(PRESETS, given), "threads") == [
        "bootstrap_draws: 9 in place of 2000",
        "models.phi-4: another id than the catalogue's",
    ]


def test_another_server_under_the_papers_provider_is_a_substitution():
    def swapped(provider):
        settings = load_settings(PRESETS, {"preset": "paper", "providers": {"openai": provider}})
        return [swap for swap in substitutions(PRESETS, settings, "stance") if "providers" in swap]

    assert swapped({"base_url": "http://127.0.0.1:9/v1"}) == [
        "providers.openai: another base_url than the catalogue's"
    ]
    assert swapped({"concurrency": 1, "key_variable": "OTHER_KEY"}) == []


@pytest.mark.parametrize(
    ("given", "studies"),
    [
        ({}, ["empathy", "stance", "threads"]),
        ({"own": {"predictions": EXAMPLE}}, ["stance"]),
        ({"own": {"threads": EXAMPLE, "concept": EXAMPLE}}, ["empathy", "threads"]),
        ({"own": {"passages": EXAMPLE}}, ["empathy", "stance", "threads"]),
        ({"own": {"stance": EXAMPLE}, "studies": "all"}, ["empathy", "stance", "threads"]),
    ],
)
def test_own_tables_choose_the_studies_unless_they_are_set(given, studies):
    assert load_settings(PRESETS, given).studies == studies


@pytest.mark.parametrize(
    ("given", "preset", "name"),
    [
        ({}, "sample", "sample"),
        ({"preset": "null"}, "sample", "sample"),
        ({"own": {"predictions": EXAMPLE}}, "sample", "sample"),
        ({"own": {"passages": EXAMPLE}}, "sample", "sample"),
        ({"own": {"stance": EXAMPLE}}, "laptop", "stance"),
        ({"own": {"stance": EXAMPLE, "predictions": EXAMPLE}}, "laptop", "stance"),
        ({"own": {"threads": EXAMPLE}, "name": "mine"}, "laptop", "mine"),
        ({"own": {"concept_pairs": EXAMPLE}}, "laptop", "stance"),
        (
            {"own": {"concept_name": "Dry wit", "concept_description": "Jokes."}},
            "laptop",
            "dry_wit",
        ),
        ({"own": {"stance": EXAMPLE}, "preset": "sample"}, "sample", "sample"),
        ({"own": {"stance": EXAMPLE}, "preset": "laptop"}, "laptop", "laptop"),
        ({"own": {"stance": EXAMPLE}, "preset": "open", "named_after": "a"}, "open", "a"),
    ],
)
def test_own_data_runs_on_laptop_in_its_own_folder_unless_told_otherwise(
    given, preset, name, tmp_path
):
    shipped = yaml.safe_load((ROOT / "config.yaml").read_text())
    settings = load_settings(PRESETS, shipped | given | {"results_dir": tmp_path})
    assert (settings.preset, settings.name) == (preset, name)
    assert settings.sample_data == (preset == "sample")


@pytest.mark.parametrize("null", ["null", "None", "NULL"])
def test_null_as_the_command_line_delivers_it(null):
    given = {"stance": {"items_per_corpus": null}, "own": {"concept_description": null}}
    settings = load_settings(PRESETS, given | {"models": {"minilm": {"revision": null}}})
    assert settings.stance.items_per_corpus is None
    assert (settings.own.concept_description, settings.model("minilm").revision) == (None, None)


@pytest.mark.parametrize(
    "given",
    [
        {"stance": {"more_raters": ["flan-t5-base"] * 2}},
        {"threads": {"ablations": ["no_tags"] * 2}},
        {"threads": {"prompted": {"models": ["flan-t5-base"] * 2}}},
    ],
)
def test_a_list_may_not_repeat_a_name(given):
    with pytest.raises(InputError, match="lists a value twice"):
        load_settings(PRESETS, given)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("stance", "--cores=all stance"),
        ("--cores", "--cores all"),
        ("--cores stance", "--cores all stance"),
        ("-c --config seed=1", "-c all --config seed=1"),
        *((given, given) for given in ("--cores 2", "--cores all", "-c2", "--cores=1")),
    ],
)
def test_a_missing_or_bare_cores_is_all(typed, meant):
    assert with_cores(typed.split()) == meant.split()


def test_each_setting_of_the_search_reruns_a_stage():
    steps = ("texts", "directions", "replies", "side_effects")
    used = {name for step in steps for name in search_settings().read_by(step)}
    # These are parameters of their own, or decide which rounds there are.
    apart = {"max_loss", "sentiment", "search_by_score", "refinements"}
    assert set(SearchSettings.model_fields) - used == apart


@pytest.mark.parametrize(
    ("own", "name"),
    [
        ({"concept_pairs": EXAMPLE}, Path(EXAMPLE).stem),
        ({"concept_name": "wit", "concept_description": "Jokes."}, "wit"),
    ],
)
def test_pairs_or_a_description_are_enough_for_a_concept(own, name):
    settings = load_settings(PRESETS, {"own": own})
    assert (settings.studies, settings.own_data("empathy")) == (["empathy"], name)
