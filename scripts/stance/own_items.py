"""Read the user's items, and choose the training items that the methods draw examples from."""

from undertone.workflow.script import current_job

from undertone.inputs.items.reader import ITEMS, read_items
from undertone.papers.stance.items import SAMPLE, TRAINING, sample_items
from undertone.papers.stance.own_items import training_for_own_items

with current_job() as job:
    target, training_file = job.params.target, job.settings.own.file("stance_training")
    items = read_items(job.own("stance"), target)
    training = training_for_own_items(items, training_file, job.read_if_given("semeval"), target)
    ordered = items.sort_values(["text", "target", "item_id"])  # so that no draw follows the rows
    job.write("test_items", ITEMS, items)
    job.write(
        "sample", SAMPLE, sample_items(ordered, None, job.rng("stance_own_items")).sort_index()
    )
    job.write("training", TRAINING, training)
