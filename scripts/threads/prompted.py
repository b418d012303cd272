from undertone.runtime.script import current_job

from undertone.models.backends import load_language_model
from undertone.threads.context import with_context
from undertone.threads.prompted import draw_examples, draw_replies, prompted_predictions
from undertone.threads.scheme import EVENT_OUT
from undertone.threads.settings import PromptedSettings
from undertone.threads.splits import posts_of
from undertone.threads.tables import PREDICTIONS
from undertone.threads.trees import ancestor_ids

with current_job() as job:
    settings = PromptedSettings(models=[], **job.params.settings)
    posts, splits = job.read("posts"), job.read("splits")
    shown = with_context(posts, job.params.window, settings.max_words)
    training, test = (posts_of(shown, splits, EVENT_OUT, part) for part in ("train", "test"))
    rng = job.rng("threads_prompted")  # the same replies and examples for every model
    replies = draw_replies(test, settings.replies, rng)
    solved = training.merge(job.read_where("labels", "labeller"))
    examples = draw_examples(solved, max(settings.shots), rng)
    table = prompted_predictions(
        job.language_model(load_language_model), replies, examples, settings
    )
    sources = ancestor_ids(posts, table.post_id, table.source_hops)
    job.write("predictions", PREDICTIONS, table.assign(source_id=sources, source_rank=None))
