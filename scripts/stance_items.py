from job import current_job

from undertone.stance.items import collect_items, sample_items
from undertone.stance.tables import ITEMS, SAMPLE

with current_job() as job:
    items = collect_items(job.read("semeval"), job.read("vast"))
    job.write("test_items", ITEMS, items)
    job.write("sample", SAMPLE, sample_items(items, job.params.per_corpus, job.rng()))
