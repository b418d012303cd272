"""What the command says when a run has succeeded."""

from argparse import Namespace
from pathlib import Path

from rich.console import Console
from rich.text import Text

from undertone.report.contents import CONTENTS_FILE, PAGE_FILE, Contents
from undertone.workflow.studies import STUDIES

STYLES = {"yes": "bold blue", "no": "bold dark_orange"}
MOST_ANSWERS = 8  # of a study


def say_results(console: Console, folder: Path, options: Namespace) -> None:
    """Print on `console` the answers of the run in `folder`, if its `options` made a report."""
    targets = options.targets or []
    if options.until or options.omit_from or options.immediate_submit or options.allowed_rules:
        return  # a report that is there may be an earlier run's
    if (not targets or {"all", "report"} & set(targets)) and (folder / CONTENTS_FILE).exists():
        _say_answers(console, folder)
    elif studies := [name for name in STUDIES if name in targets]:
        console.out(f"The tables and figures are in {folder}.", highlight=False)
        advice = f"For a report on them, give --studies {','.join(studies)} in place of the target."
        console.out(advice, highlight=False)


def _say_answers(console: Console, folder: Path) -> None:
    chapters = Contents.read(folder / CONTENTS_FILE).chapters
    for notice in dict.fromkeys(filter(None, (chapter.notice for chapter in chapters))):
        console.print(Text(f"{notice}.", "yellow"), soft_wrap=True)
    for chapter in chapters:
        console.print(Text(f"\n{chapter.title}", "bold"), soft_wrap=True)
        answers = chapter.opening.answers
        for answer in answers[:MOST_ANSWERS]:
            label = f"{answer.label.capitalize()}. " * bool(answer.label)
            about = f"{answer.subject}: " if chapter.opening.has_several_subjects else ""
            styled = label, STYLES.get(answer.label, "bold")
            parts = f"  {about}{answer.question} ", styled, answer.text
            console.print(Text.assemble(*parts), soft_wrap=True)
        if more := len(answers[MOST_ANSWERS:]):
            console.out(f"  The report has {more} more.", highlight=False)
    console.out(f"\nReport: {folder / PAGE_FILE}", highlight=False)
