"""The one real run: the sample preset, with its real models, in a copy of the checkout."""

import csv
import html
import re
import shutil
import zipfile

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from support.workflow import copy_run, planned_rules, snakemake, undertone

from undertone.report.contents import Contents
from undertone.report.runs import load_run
from undertone.steering.direction import Direction
from undertone.storage import read_metadata, read_table

CONTRACT = {
    "empathy/probes": "model facet layer d d_residual d_heldout d_residual_heldout "
    "d_shuffled_heldout",
    "empathy/generations": "generation_id model intervention direction layer alpha prompt_id text",
    "empathy/scores": "generation_id instrument facet score status",
    "empathy/classifier_metrics": "facet macro_f1",
    "stance/items": "item_id corpus target text label",
    "stance/ratings": "item_id rater visibility scope pragmatics knowledge context ambiguity "
    "polarity_gap sici",
    "stance/predictions": "item_id model method label status",
    "threads/posts": "post_id thread_id parent_id event split depth time text",
    "threads/metrics": "model setting seed subset metric value",
    "threads/labels": "post_id sentiment shift source_id labeller denial toxicity",
    "threads/predictions": "post_id sentiment shift source_id model setting seed",
    "threads/effects": "tag estimator k split subgroup ate ci_low ci_high n",
    "claims": "claim_id subject study claim paper_finding value ci_low ci_high threshold verdict "
    "setup reason",
}
FIGURES = {
    "empathy_layers": "d_heldout",
    "empathy_classifier": "n",
    **{
        f"empathy_{name}": "value"
        for name in ["controls", "text_change", "dose_response", "specificity", "ablation"]
    },
    **{f"stance_{name}": "value" for name in ["reliability", "regimes", "proxies", "dimensions"]},
    **{
        f"stance_{name}": "value"
        for name in ["prediction_mix", "errors", "corpora", "interventions", "marks"]
    },
    "threads_models": "mean",
    **dict.fromkeys(["empathy_overview", "stance_overview"], "value"),
    **dict.fromkeys(["threads_overview", "threads_effects", "threads_subgroups"], "ate"),
    **{f"threads_{name}": "value" for name in ["attribution_depth", "llm_context", "planted"]},
    "threads_ablations": "ci_high",
    "threads_calibration": "observed",
    "threads_case": "line",
}
ENDING = {"claims", "report", "all"}


@pytest.fixture
def run(sample_run):
    return sample_run


@pytest.fixture
def results(run):
    return run[0] / "results" / "sample"


@pytest.fixture
def edit(run):
    """Edit a file of the checkout for one test."""
    originals = {}

    def apply(name, old, new):
        path = run[0] / "src" / "undertone" / name
        assert old in originals.setdefault(path, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    yield apply
    for path, text in originals.items():
        path.write_text(text)


def test_it_ends_with_the_reports_path_and_then_has_nothing_to_do(run, results):
    assert run[1].splitlines()[-1] == f"Report: {results / 'report.html'}"
    assert "Nothing to be done" in snakemake(run[0])
    again = undertone(run[0]).splitlines()
    assert (again[0], again[-15:]) == ("Nothing to be done.", run[1].splitlines()[-15:])


def test_it_prints_its_answers_in_a_few_lines_and_keeps_the_rest_in_a_log(run, results):
    assert len(run[1].splitlines()) < 60
    # Their effects are planted. Which of empathy's answers is decided can turn on rounding.
    for study in ("Stance", "Threads"):
        assert re.search(rf"^{study}\n  .+\? (Yes|No|Mixed)\.", run[1], re.M)
    assert "Cannot tell" not in run[1]
    claims = read_table(results / "claims.parquet")
    decided = claims[claims.verdict.isin(["holds", "fails"])].drop_duplicates("claim_id")
    assert decided[~decided.claim_id.isin(["E2", "E3"])].study.nunique() == 3
    assert run[1].count(f"decides {len(decided)} of 35 claims. The sample") == 1
    assert (results / "logs" / "run.log").read_text().count("Finished jobid") > 100


@pytest.mark.parametrize("table", CONTRACT)
def test_the_contracts_tables(results, table):
    rows = read_table(results / f"{table}.parquet")
    assert rows[CONTRACT[table].split()].notna().any().all()


def test_a_table_records_all_that_made_it(results):
    made = read_metadata(results / "empathy" / "scores.parquet").provenance
    assert set(made.models) == {"minilm", "smollm2-135m", "flan-t5-base", "deberta-v3-base-nli"}
    assert all(len(model["revision"]) == 40 for model in made.models.values())
    assert made.seed == 0
    assert made.settings["empathy_steering/smollm2-135m"]["settings"]["alphas"] == [-4, 0, 4, 8]


def test_each_facets_vector_is_exported_with_its_lead_over_prompting(results):
    exports = read_table(results / "empathy" / "exports.parquet")
    assert "export/smollm2-135m/resonance.gguf" in set(exports.file)
    for row in exports.itertuples():
        vector = Direction.load(results / "empathy" / row.file)
        assert (vector.layer, vector.alpha, vector.depth) == (row.layer, row.alpha, 30)
        assert "over_prompting" in {found["contrast"] for found in vector.evidence}


def test_the_ledger_has_every_claim(results):
    claims = read_table(results / "claims.parquet")
    numbers = {"E": 12, "S": 11, "T": 12}
    assert set(claims.claim_id) == {
        f"{s}{n + 1}" for s, last in numbers.items() for n in range(last)
    }
    lacking = claims[claims.subject.isna()]
    assert set(lacking.claim_id) == {"E11", "T3"}
    assert set(lacking.verdict) == {"not run"}
    assert set(claims.setup) == {"sample"}


@pytest.mark.parametrize("name", FIGURES)
def test_each_figure_has_something_to_show(results, name):
    assert read_table(results / "figures" / f"{name}.parquet")[FIGURES[name]].nunique() > 3
    assert (results / "figures" / f"{name}.pdf").read_bytes().startswith(b"%PDF")


def test_the_report_stands_alone_and_says_that_it_is_the_sample(results):
    page = (results / "report.html").read_text()
    assert page.count("data:image/png;base64,") == len(FIGURES)
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert "SAMPLE DATA, model-written" in page
    assert not re.search(r">(nan|None|&lt;NA&gt;)<", page)


def test_the_report_opens_with_answers_and_folds_all_else(results):
    page = (results / "report.html").read_text()
    opening, _, details = page.partition("</main>")
    assert opening.count("How far to trust it.") == opening.count("<img") == 3
    assert "<table" not in opening
    assert "<details open" not in details
    assert details.count('class="showed"') > len(FIGURES) - 3
    assert all(f'class="{layout}"' in details for layout in ("replies", "conversation", "ledger"))


def test_every_table_of_the_report_is_there_for_a_paper(results):
    chapters = Contents.read(results / "contents.json").chapters
    shown = [item for chapter in chapters for item in chapter.items if item.layout != "code"]
    assert len(list(results.glob("paper/*.csv"))) == len(shown) + 1
    metrics = pd.read_csv(results / "paper" / "stance_metrics.csv")
    assert metrics.value.tolist() == pytest.approx(
        read_table(results / "stance/metrics.parquet").value.tolist()
    )
    methods, entries = (
        (results / "paper" / n).read_text() for n in ("methods.tex", "references.bib")
    )
    assert set(re.findall(r"cite{(.+?)}", methods)) == set(re.findall(r"@\w+{(.+),", entries))
    assert "The rater was deberta-v3-base-nli" in methods
    assert "Sharma" not in entries  # the sample is no corpus


def test_what_is_published_holds_no_text_of_a_corpus(run, results):
    snakemake(run[0], "publish")
    folder = results.parent / "published"
    assert len(list(folder.glob("figures/*.png"))) == len(FIGURES)
    cells = [read_table(path).to_csv() for path in folder.rglob("*.parquet")]
    written = (p for p in folder.rglob("*.*") if p.suffix not in {".parquet", ".png", ".pdf"})
    cells += [html.unescape(re.sub(r"base64,[^\"]*", "", p.read_text())) for p in written]
    cells, quoted = "\n".join(cells), html.unescape((results / "report.html").read_text())
    for table in ("stance/items", "threads/posts", "empathy/prompts", "empathy/generations"):
        texts = [t for t in read_table(results / f"{table}.parquet").text.dropna() if len(t) > 30]
        assert any(text in quoted for text in texts)
        assert not [text for text in texts if text in cells]
    assert str(run[0]) not in cells
    shutil.rmtree(folder)


def test_the_answers_of_an_earlier_run_of_that_name_do_not_pass_for_this_ones(run, results):
    for name in ("answers", "own_tables"):
        shutil.copy(results / "usage.parquet", results / f"{name}.parquet")
    snakemake(run[0], "--forcerun", "report")
    assert not {"answers", "own_tables"} & set(load_run(results).tables)


def test_snakemakes_own_report_holds_the_figures(run, tmp_path):
    snakemake(run[0], "--report", tmp_path / "report.zip")
    names = zipfile.ZipFile(tmp_path / "report.zip").namelist()
    assert all(any(name.endswith(f"{figure}.png") for name in names) for figure in FIGURES)


def test_a_changed_rubric_reruns_the_scores_and_not_the_generations(run, edit):
    edit("papers/empathy/prompts/judge.yaml", "sympathy", "pity")
    rules = planned_rules(run[0])
    assert {"empathy_judge", "empathy_effects", "empathy_evidence", *ENDING} <= rules
    assert not rules & {"empathy_steering", "empathy_train", "empathy_classify"}


def test_a_changed_method_reruns_the_methods_and_not_the_regimes(run, edit):
    edit("papers/stance/prompts/methods/be_cautious.yaml", "Be cautious", "Be wary")
    after = {"methods", "predictions", "changes", "evidence", "counts", "findings"}
    after.add("figure_interventions")
    assert planned_rules(run[0]) == {*(f"stance_{r}" for r in after), "usage", *ENDING}


def test_a_changed_rating_formula_reruns_what_is_rated(run, edit):
    edit("annotation/rating.py", "(rubric.high - rubric.low) * ", "(rubric.high - rubric.low) / ")
    rules = planned_rules(run[0])
    assert {"empathy_judge", "stance_rate", *ENDING} <= rules
    assert not rules & {"empathy_steering", "stance_predict", "empathy_train"}


def test_an_edit_to_one_tree_model_retrains_that_one(run, edit):
    edit("papers/threads/networks/temporal.py", "class TGN(", "@final\nclass TGN(")
    planned = snakemake(run[0], "--dry-run")
    assert re.findall(r"log: \S+/threads_train/(\w+)/", planned) == ["tgn"]


def test_a_changed_figure_reruns_that_figure(run, edit):
    edit("papers/threads/figures/effects.py", "height=3.9", "height=4.0")
    assert planned_rules(run[0]) == {
        "threads_figure_effects",
        "threads_figure_overview",
        "threads_findings",
        "usage",
        "report",
        "all",
    }


def test_comments_messages_and_plumbing_rerun_nothing(run, edit):
    for path in [*(run[0] / "scripts").rglob("*.py"), *(run[0] / "src").rglob("*.py")]:
        path.write_text(f"# A comment.\n{path.read_text()}")
    edit("models/cache.py", "compresslevel=3", "compresslevel=4")
    edit("papers/empathy/materials.py", "EPITOME has", "EPITOME holds")
    assert planned_rules(run[0]) == set()


@pytest.mark.parametrize(
    ("setting", "rules"),
    [
        (
            "threads={planted_threads: 99}",
            {
                "threads_planted",
                "threads_figure_planted",
                "threads_evidence",
                "threads_findings",
                "usage",
                *ENDING,
            },
        ),
        ("batch_size={scoring: 4}", {"report", "all"}),
    ],
)
def test_a_changed_setting_reruns_what_uses_it(run, setting, rules):
    assert planned_rules(run[0], "--config", setting) == rules


def test_more_draws_and_shuffles_rerun_no_model(run):
    rules = planned_rules(run[0], "--config", "bootstrap_draws=600", "empathy={shuffles: 30}")
    assert {"empathy_probes", "threads_effects"} <= rules
    assert not rules & {"empathy_steering", "empathy_judge", "stance_rate", "threads_train"}


def test_the_panels_sheets_go_out_and_give_e11_when_they_come_back(run, tmp_path):
    folder = copy_run(run[0], tmp_path / "copy")
    empathy, returned = folder / "results" / "sample" / "empathy", tmp_path / "returned"
    snakemake(folder, "empathy_panel")
    right = read_table(empathy / "panel_key.parquet").set_index("code").high_side
    returned.mkdir()
    for sheet in (empathy / "panel_sheets").iterdir():
        rows = CalamineWorkbook.from_path(sheet).get_sheet_by_index(0).to_python()
        rows = [[*row[:4], *[right[row[0]]] * 2] if row[0] in right else row for row in rows]
        with (returned / f"{sheet.stem}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    snakemake(folder, "--config", f"returned_sheets={returned}")
    e11 = read_table(empathy.parent / "claims.parquet").set_index("claim_id").loc["E11"]
    assert (e11.subject, e11.value, e11.verdict) == ("smollm2-135m, by 3 raters", 1, "holds")
    assert str(returned) not in (empathy.parent / "report.html").read_text()
