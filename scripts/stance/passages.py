"""Read the user's background passages, leaving out any that is a test item's text."""

from undertone.workflow.script import current_job

from undertone.papers.stance.own_items import read_passages
from undertone.papers.stance.tables import PASSAGES

with current_job() as job:
    job.write("passages", PASSAGES, read_passages(job.own("passages"), job.read("test_items")))
