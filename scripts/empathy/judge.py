"""Score the replies and the control pairs with one LLM judge."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.instruments import replies_to_score, sample_replies, score
from undertone.papers.empathy.judging import judge_of
from undertone.papers.empathy.tables import PAIR_SCORES, SCORES

with current_job() as job:
    model, pairs = job.model(), job.read("pairs")
    facets = list(pairs.facet.unique())
    instrument = judge_of(model, job.params.position, facets, job.params.description)
    # All later judges draw the same replies, so that they can be compared with each other too.
    shown = sample_replies(job.read("generations"), job.params.replies, job.rng("empathy_judge"))
    replies, name = replies_to_score(shown, job.read("prompts"), facets), job.wildcards.model
    job.write("scores", SCORES, score(instrument, name, replies))
    job.write("pair_scores", PAIR_SCORES, score(instrument, name, pairs))
