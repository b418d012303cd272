from job import current_job

from undertone.empathy.instruments import replies_to_score, sample_replies, score
from undertone.empathy.judging import judge
from undertone.empathy.tables import PAIR_SCORES, SCORES
from undertone.models.backends import load_language_model

with current_job() as job:
    instrument = judge(job.language_model(load_language_model), job.params.position)
    # All later judges draw the same replies, so that they can be compared with each other too.
    shown = sample_replies(job.read("generations"), job.params.replies, job.rng("empathy_judge"))
    replies, name = replies_to_score(shown, job.read("prompts")), job.wildcards.model
    job.write("scores", SCORES, score(instrument, name, replies))
    job.write("pair_scores", PAIR_SCORES, score(instrument, name, job.read("pairs")))
