"""Print the rater's controls on SemEval's training tweets, so that a rubric can be tuned there."""

import sys

from undertone.workflow.script import current_job

from undertone.annotation.sici.rating import rate_items
from undertone.papers.stance.analysis.raters import CONTROLS, corpus_control_labels, rater_controls
from undertone.papers.stance.items import sample_items

with current_job() as job:
    tweets = job.read("training").query("corpus == 'semeval'")
    items = sample_items(tweets, job.params.size, job.rng("stance_rubric"))
    ratings = rate_items(job.model(), items)
    labels = corpus_control_labels(items, job.read("semeval"), job.read("vast"))
    controls = rater_controls(items, ratings, labels, job.bootstrap("stance_rubric"))
    job.write("rubric_controls", CONTROLS, controls)
    print(controls.to_string(index=False, float_format="{:.2f}".format), file=sys.__stdout__)
