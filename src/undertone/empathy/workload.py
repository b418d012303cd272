"""Every language-model call of the study, for the estimate."""

import pandas as pd

from undertone.empathy.dialogue import as_dialogues
from undertone.empathy.facets import FACETS
from undertone.empathy.judging import judge
from undertone.empathy.settings import EmpathySettings
from undertone.models.interface import Decoding
from undertone.models.rehearsal import Cast


def rehearse(cast: Cast, settings: EmpathySettings, prompts: pd.DataFrame) -> None:
    """The replies do not exist yet. They are taken to reach their cap, and all to differ."""
    conditions = 1 + len(FACETS) * (len(settings.steering.alphas) - 1)
    dialogues = as_dialogues(prompts, "reply")
    for name in settings.models:
        for condition in range(conditions):
            decoding = Decoding(settings.steering.max_new_tokens, sample=condition)
            texts = [reply.text for reply in cast[name].generate(dialogues, decoding)]
            for judge_name in settings.judges:
                judge(cast[judge_name], prompts.assign(generation_id="", text=texts), prompts)
