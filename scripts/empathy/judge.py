"""Score the replies and the control pairs with one LLM judge."""

from undertone.workflow.script import current_job

from undertone.papers.empathy.instruments import (
    PAIR_SCORES,
    SCORES,
    judge,
    replies_to_score,
    sample_replies,
    score,
)

with current_job() as job:
    model, pairs = job.model(), job.read("pairs")
    instrument = judge(model, job.params.position)
    # All later judges draw the same replies, so that they can be compared with each other too.
    shown = sample_replies(job.read("generations"), job.params.replies, job.rng("empathy_judge"))
    replies, name = replies_to_score(shown, job.read("prompts")), job.wildcards.model
    job.write("scores", SCORES, score(instrument, name, replies))
    job.write("pair_scores", PAIR_SCORES, score(instrument, name, pairs))
