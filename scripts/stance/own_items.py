from undertone.runtime.script import current_job

from undertone.stance.items import apart_from, sample_items, training_items
from undertone.stance.own import read_items, read_training
from undertone.stance.tables import ITEMS, SAMPLE, TRAINING

with current_job() as job:
    own = job.settings.own
    items = read_items(job.own("stance"))
    if own.stance_training:
        training = apart_from(items, read_training(job.own("stance_training")))
    elif job.input.semeval:
        training = training_items(job.read("semeval"), None, items)
    else:
        training = items.head(0)
    job.write("test_items", ITEMS, items)
    job.write("sample", SAMPLE, sample_items(items, None, job.rng("stance_own_items")))
    job.write("training", TRAINING, training)
