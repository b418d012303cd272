"""Empathy: the human panel's sheets, out and back."""

from undertone.papers.empathy.settings import list_returns


rule empathy_panel_key:
    input:
        generations=expand(PER_MODEL / "generations.parquet", model=SETTINGS.empathy.models[0]),
        **empathy_tables("prompts"),
    output:
        key=EMPATHY / "panel_key.parquet",
    params:
        code=code("empathy/panel_key"),
        seed=SETTINGS.seed,
        settings=lambda wildcards: planning(SETTINGS.empathy.checked_panel).model_dump(),
    log:
        LOGS / "empathy_panel_key.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/panel_key.py"


rule empathy_panel:
    input:
        key=EMPATHY / "panel_key.parquet",
    output:
        [SHEETS / f"rater_{n + 1}.xlsx" for n in range(SETTINGS.empathy.panel.raters)],
    params:
        code=code("empathy/panel"),
    log:
        LOGS / "empathy_panel.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/panel.py"


rule empathy_panel_returns:
    input:
        key=EMPATHY / "panel_key.parquet",
        sheets=lambda wildcards: [
            as_input(sheet) for sheet in planning(list_returns, SETTINGS.returned_sheets)
        ],
    output:
        **empathy_tables("panel_answers", "panel_preferences"),
    params:
        code=code("empathy/panel_returns"),
        **BOOTSTRAP,
    log:
        LOGS / "empathy_panel_returns.log",
    resources:
        **cpu_needs(),
    conda:
        ENV
    script:
        "../../scripts/empathy/panel_returns.py"
