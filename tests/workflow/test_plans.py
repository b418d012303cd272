"""Unusual settings are refused before any job, or are planned up to the report."""

import json
import os
import random
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Literal, get_args, get_origin

import pytest
from pydantic import BaseModel
from support import PRESETS, ROOT
from support.workflow import snakemake

from undertone.errors import InputError
from undertone.storage import read_table
from undertone.workflow.links import as_input, original
from undertone.workflow.plan import planned, run_parser
from undertone.workflow.preflight import Requirements, check_run
from undertone.workflow.settings import load_settings

SAMPLE = load_settings(PRESETS, {})
METHOD = "answer: |\n  Be brief. {baseline}\n"
# What to choose from where the sample's list is empty, and its type names no value.
EXAMPLES = {
    "own.methods": [str(ROOT / "src/undertone/papers/stance/prompts/methods/debate.yaml")],
    "stance.calibrate_labels_of": SAMPLE.stance.predictors,
    "steering_search.layers": [3],
    "own.covariates": ["score"],
    "measure.terms": ["newcomer"],
    "audit.classifiers": ["sst-2"],
}


def parts_of(annotation):
    """A type and all types within it, apart from a dictionary's."""
    yield annotation
    if get_origin(annotation) not in (dict, Literal):
        for part in get_args(annotation):
            yield from parts_of(part)


def list_settings(section, prefix=""):
    """The key of each list setting, with values that it may hold."""
    for name, field in type(section).model_fields.items():
        key, value, parts = prefix + name, getattr(section, name), list(parts_of(field.annotation))
        if isinstance(value, dict) and value:  # one entry stands for a whole catalogue
            entry, value = next(iter(value.items()))
            key += f".{entry}"
        if isinstance(value, BaseModel):
            yield from list_settings(value, f"{key}.")
        elif list in map(get_origin, parts):
            named = [word for p in parts if get_origin(p) is Literal for word in get_args(p)]
            yield key, value or named or EXAMPLES[key]


def nested(key, value):
    for name in reversed(key.split(".")):
        value = {name: value}
    return value


CASES = [
    pytest.param(key, value, id=f"{key}-{len(value)}")
    for key, values in list_settings(SAMPLE)
    for value in ([], [random.Random(key).choice(values)])
    if key != "own.covariates"  # it needs a table of threads
]


@contextmanager
def plan(given, *targets):
    Path("given.json").write_text(json.dumps(given))
    with planned(run_parser("").parse_args([*targets, "--configfile", "given.json"])) as workflow:
        yield {job.name: job for job in workflow.dag.jobs}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.getenv("PYTHONPATH", ""))  # the Snakefile adds to it
    return tmp_path


def test_the_walk_finds_lists_of_every_shape():
    assert {case.values[0] for case in CASES} >= {
        *("studies", "own.methods", "stance.more_raters", "stance.interventions.voters"),
        *("providers.openai.accepts", "threads.events.test"),
    }


@pytest.mark.e2e
@pytest.mark.parametrize(("key", "value"), CASES)
def test_a_short_list_is_refused_by_its_name_or_is_planned_up_to_the_report(key, value):
    given, study = nested(key, value), key.partition(".")[0]
    if key != "studies":  # one study is quicker to plan
        given["studies"] = [study if study in SAMPLE.studies else "stance"]
    try:
        with plan(given) as jobs:
            assert "report" in jobs
            assert all(job.input for job in jobs.values() if "gather" in str(job.rule.script))
    except InputError as error:
        assert f"\n  {key}: " in str(error)  # noqa: PT017  either outcome is right


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("empathy.probes.folds", 13, "needs 26 items of each level, and items_per_level is 24"),
        ("threads.baselines", [], r"threads\.baselines: must list at least 1 \(got \[\]\)"),
        ("stance.interventions.voters", ["flan-t5-base"], "voters: must list at least 3"),
        ("threads.fine_tuning.max_tokens", 2, r"threads\.fine_tuning\.max_tokens: "),
        ("results_dir", "a{", r"results_dir: .* holds '\{'. Rename"),
        ("results_dir", "<logs>/a", "results_dir: .* holds '<logs>'"),
        ("data_dir", "a{1}", r"data_dir: .* holds '\{1\}'"),
        *(
            ("providers.vllm.base_url", f"http://{host}/v1", "base_url: must have a port from 1")
            for host in ("a:", "[::1]:", "a:0", "a:65536", "a:80a", "a:$PORT", "a:-1")
        ),
    ],
)
def test_a_setting_that_cannot_work_is_refused(key, value, message):
    with pytest.raises(InputError, match=message):
        load_settings(PRESETS, nested(key, value))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("empathy.probes.folds", 12),
        ("data_dir", "corpora {old copy}"),
        *(("providers.vllm.base_url", f"http://{h}/v1") for h in ("a", "[::1]", "[::1]:65535")),
    ],
)
def test_its_neighbour_that_can_work_is_accepted(key, value):
    load_settings(PRESETS, nested(key, value))


@pytest.mark.parametrize(
    ("entry", "config", "refused"),
    [
        ({"id": "mine"}, {"is_encoder_decoder": True}, True),
        ({"id": "not/downloaded", "encoder_decoder": True}, {}, True),
        ({"id": "mine", "encoder_decoder": True}, {"is_encoder_decoder": False}, False),
        ({"id": "not/downloaded"}, {}, False),
    ],
)
def test_an_encoder_decoder_is_refused_as_the_steered_model(entry, config, refused):
    Path("mine").mkdir()
    Path("mine/config.json").write_text(json.dumps(config))
    settings = load_settings(PRESETS, {"models": {"m": entry}, "empathy": {"models": ["m"]}})
    arguments = settings, Requirements([], [], []), date(2026, 1, 1)
    if refused:
        with pytest.raises(InputError, match=r"empathy\.models: 'm' is an encoder-decoder"):
            check_run(*arguments)
    else:
        check_run(*arguments)


@pytest.mark.e2e
def test_too_few_prompts_for_the_panel_stop_only_the_panel():
    given = {"empathy": {"prompts": {"emotional": 4}}}
    with plan(given, "empathy") as jobs:
        assert "empathy_steering" in jobs
    with pytest.raises(InputError, match="steered_pairs is 5"), plan(given, "empathy_panel"):
        pass


def test_a_link_has_its_files_content_and_age():
    (file := Path("a{1}<b>.csv")).write_text("text")
    os.utime(file, (1, 1))
    link = as_input(file)
    assert (link.read_text(), link.lstat().st_mtime, as_input(file)) == ("text", 1, link)
    assert original(str(link)) == file.absolute()
    assert as_input(Path("a.csv")) == original("a.csv") == Path("a.csv")


@pytest.mark.e2e
def test_braces_in_every_path_and_text_reach_their_jobs():
    def file(name, content=""):
        (path := Path("in{put}<a>", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        return str(path)

    def example(name, copy):
        return file(copy, (ROOT / "examples" / name).read_text())

    files = {
        "stance": example("stance.csv", "a{1}.csv"),
        "stance_training": example("stance.csv", "b{1}.csv"),
        "passages": file("d{1}.csv", "text\nWind is free.\n"),
        "threads": example("threads.csv", "e{1}.csv"),
        "threads_model": file("f{1}.safetensors"),
        "concept": example("politeness.csv", "g{1}.csv"),
    }
    method, direction = file("h{1}.yaml", METHOD), file("i{1}.py")
    encoder = str(Path(file("j{1}/config.json", "{}")).parent)
    Path(files["passages"]).write_text("{body}\nWind is free.\n")
    texts = {"concept_name": "{name}", "concept_description": "{model}"}
    given = {
        "own": files | texts | {"methods": [method], "columns": {"passages": {"text": "{body}"}}},
        "models": {"minilm-l12": {"id": encoder}},
        "empathy": {"direction_method": direction},
        "cache_dir": "cache{1}",
        "preset": "sample",
    }
    with plan(given) as jobs:
        read = {original(path).absolute() for job in jobs.values() for path in job.input}
        assert {Path(path).absolute() for path in [*files.values(), method, direction]} <= read
        assert jobs["concept_inputs"].params.concept["name"] == "{name}"
        assert jobs["concept_judge"].params.concept["description"] == "{model}"
        assert jobs["threads_own_posts"].params.text_input.startswith(encoder)

    audited = {"stance": files["stance"], "predictions": example("predictions.csv", "c{1}.csv")}
    with plan({"own": audited, "preset": "sample"}) as jobs:
        read = {original(path).absolute() for path in jobs["stance_systems"].input}
        assert {Path(path).absolute() for path in audited.values()} <= read

    sheet = Path(file("sheets/k{1}.xlsx"))
    with plan({"returned_sheets": str(sheet.parent), "models": given["models"]}) as jobs:
        assert list(map(original, jobs["empathy_panel_returns"].input.sheets)) == [sheet.absolute()]


@pytest.mark.e2e
def test_a_file_with_braces_is_read_and_is_read_again_when_it_changes(folder):
    table = "results/sample/stance/sample.parquet"
    run = [table, "--snakefile", ROOT / "Snakefile", "--config", "own={stance: 'a{1}.csv'}"]
    run += ["preset=sample"]
    for text in ("Wind is free.", "Wind is loud."):
        Path("a{1}.csv").write_text(f"text,target\n{text},wind farms\n")
        snakemake(folder, *run)
        assert read_table(Path(table)).text.tolist() == [text]
