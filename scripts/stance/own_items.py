"""Read the user's items, and choose the training items that the methods draw examples from."""

from undertone.runtime.script import current_job

from undertone.stance.items import sample_items
from undertone.stance.own import read_items, training_for_own_items
from undertone.stance.tables import ITEMS, SAMPLE, TRAINING

with current_job() as job:
    items = read_items(job.own("stance"))
    training_file = job.settings.own.file("stance_training")
    training = training_for_own_items(items, training_file, job.read_if_given("semeval"))
    job.write("test_items", ITEMS, items)
    job.write("sample", SAMPLE, sample_items(items, None, job.rng("stance_own_items")))
    job.write("training", TRAINING, training)
