"""Write report.html from the ledger and each study's figures, tables and findings."""

from pathlib import Path

from undertone.runtime.script import current_job

from undertone.report.page import Chapter, load_item, minutes_logged, render_page
from undertone.storage import read_metadata

with current_job() as job:
    settings, own = job.params.settings, job.read_if_given("own_tables")
    answers = job.read_if_given("answers")
    chapters = [
        Chapter(
            study,
            list(map(load_item, map(Path, job.input[study]), job.params.titles[study])),
            job.read(f"{study}_findings"),
            job.params.notices[study],
            job.params.own.get(study),
            minutes_logged(job.results / "logs", study),
            [] if own is None else list(own.sentence[own.study == study]),
            job.params.subjects.get(study, ""),
            None if answers is None else answers[answers.study == study],
        )
        for study in settings["studies"]
    ]
    packages = read_metadata(job.input.claims).packages
    usage = load_item(Path(job.input.usage))
    page = render_page(job.read("claims"), chapters, usage, job.provenance(), packages, settings)
    Path(job.output.page).write_text(page, encoding="utf-8")
