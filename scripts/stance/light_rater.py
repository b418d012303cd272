"""Fit the light rater to the rater's answers, and check it on tweets that it was not fitted to."""

import sys
from pathlib import Path

from undertone.workflow.script import current_job

from undertone.annotation.sici.rating import rate_items
from undertone.papers.stance.analysis.raters import (
    AGREEMENT,
    CONTROLS,
    agreement,
    corpus_control_labels,
    rater_controls,
)
from undertone.papers.stance.items import sample_items
from undertone.papers.stance.light_training import fit_light_rater, training_scores

with current_job() as job:
    tweets = job.read("training").query("corpus == 'semeval'")
    model, scores = job.model(), training_scores(tweets)
    light = fit_light_rater(model, tweets, scores)
    light.save(Path(job.output.weights))
    others = tweets[~tweets.item_id.isin(scores.item_id)]
    items = sample_items(others, job.params.size, job.rng("stance_light_rater"))
    ratings, bootstrap = rate_items(model, items, light), job.bootstrap("stance_light_controls")
    labels = corpus_control_labels(items, job.read("semeval"), job.read("vast"))
    for name, declaration, table in [
        ("light_controls", CONTROLS, rater_controls(items, ratings, labels, bootstrap)),
        ("light_agreement", AGREEMENT, agreement(items, ratings, bootstrap)),
    ]:
        job.write(name, declaration, table)
        print(table.to_string(index=False, float_format="{:.2f}".format), file=sys.__stdout__)
