import sys
from datetime import date

import pandas as pd
from job import current_job

from undertone.empathy.workload import rehearse as empathy
from undertone.models.costs import describe_estimate
from undertone.models.preflight import retirement
from undertone.models.receipts import spent
from undertone.models.rehearsal import Cast
from undertone.models.tables import FORECAST
from undertone.stance.workload import rehearse as stance
from undertone.storage import read_table, write_table
from undertone.threads.workload import rehearse as threads

with current_job() as job:
    settings = job.settings
    casts = {study: Cast(settings.model) for study in settings.studies}
    if "empathy" in casts:
        items, prompts, pairs = map(job.read, ["probe_items", "prompts", "pairs"])
        description = settings.own.concept_description
        empathy(casts["empathy"], settings.empathy, items, prompts, pairs, description)
    if "stance" in casts:
        sample, training = job.read("sample"), job.read("training")
        passages = job.read_if_given("passages")
        methods, seed = settings.own.methods, settings.seed
        stance(casts["stance"], settings.stance, sample, training, passages, methods, seed)
    if "threads" in casts:
        posts, splits, examples = map(job.read, ["posts", "splits", "examples"])
        threads(casts["threads"], settings.threads, posts, splits, examples, job.rng)

    models = [(study, model) for study, cast in casts.items() for model in cast.values()]
    bills = pd.DataFrame({"study": s, **model.bill(settings.cache_dir)} for s, model in models)
    path = settings.results_dir / settings.name / "estimate.parquet"
    write_table(path, bills, FORECAST, job.provenance())
    notices = dict.fromkeys(retirement(model.spec, date.today()) for _, model in models)
    summary = describe_estimate(read_table(path), spent(settings.receipts_dir), settings.budget)
    print("", summary, *filter(None, notices), "", sep="\n", file=sys.__stdout__)
