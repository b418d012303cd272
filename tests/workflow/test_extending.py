"""A fourth paper: new files, and one more name in the list of studies."""

import pytest
from support.workflow import copy_checkout, snakemake

import undertone as ut

NEW_FILES = {
    "src/undertone/papers/coins/__init__.py": "",
    "src/undertone/papers/coins/study.py": """
from undertone.report.study import Claim, Figure, Study, StudySettings

class CoinSettings(StudySettings):
    bias: float = 0.5
    tosses: int = 400

CLAIMS = [Claim("C1", "The coin favours heads.", "the share of heads", "it does")]
STUDY = Study(
    package=__package__,
    settings=CoinSettings,
    claims=CLAIMS,
    report=lambda run, settings: [Figure("heads", ["evidence"])],
)
""",
    "src/undertone/papers/coins/findings.py": """
SUMMARIES = {"coins_heads": lambda table: [f"Heads came up in {table.value[0]:.0%} of tosses."]}
HEADLINES = ["coins_heads"]
""",
    "src/undertone/papers/coins/figures/__init__.py": "",
    "src/undertone/papers/coins/figures/heads.py": """
from undertone.report.style import BLUE, intervals, panels
from undertone.report.tables import EVIDENCE as TABLE

def draw(table):
    figure, axes = panels(1, 1)
    intervals(axes[0, 0], table.index, table, BLUE, "heads")
    return figure
""",
    "scripts/coins/toss.py": """
from undertone.workflow.script import current_job
from undertone.report.tables import evidence_table
from undertone.report.tables import EVIDENCE
from undertone.report.verdict import Evidence

with current_job() as job:
    heads = job.rng("coins").random(job.params.tosses) < job.params.bias
    share = job.bootstrap("coins_interval").mean(heads)
    job.write("evidence", EVIDENCE, evidence_table([Evidence("C1", "a coin", *share, 0.5, 0.1)]))
""",
    "rules/coins/main.smk": """
rule coins_toss:
    output:
        evidence=RESULTS / "coins" / "evidence.parquet",
    params:
        code=code("coins/toss"),
        **SETTINGS.coins.model_dump(),
        **BOOTSTRAP,
    log:
        LOGS / "coins_toss.log",
    resources:
        **cpu_needs(),
    script:
        "../../scripts/coins/toss.py"
""",
}


@pytest.mark.e2e
def test_a_new_study_reaches_the_settings_the_ledger_the_estimate_and_the_report(tmp_path):
    checkout = copy_checkout(tmp_path)
    for name, text in NEW_FILES.items():
        (checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / name).write_text(text)
    studies = checkout / "src" / "undertone" / "workflow" / "studies.py"
    imported = "from undertone.papers.coins.study import STUDY as COINS\n\nSTUDIES:"
    text = studies.read_text().replace("THREADS)}", "THREADS, COINS)}")
    studies.write_text(text.replace("\nSTUDIES:", imported))

    given = ["--config", "studies=coins", "sample_data=false", "coins={bias: 1}"]
    assert "To pay: about $0.00" in snakemake(checkout, "all", "estimate", *given)
    claims = ut.load_run(checkout / "results" / "sample").claims.set_index("claim_id")
    assert (claims.verdict["C1"], claims.verdict["S1"]) == ("holds", "not run")
    assert "bias: 1.0 in place of 0.5" in claims.reason["C1"]
    page = (checkout / "results" / "sample" / "report.html").read_text()
    assert "Heads came up in 100% of tosses." in page
    assert page.count("data:image/png") == 1
