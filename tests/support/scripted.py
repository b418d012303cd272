"""A language model whose answers a test decides."""

from undertone.models.interface import Choice
from undertone.models.settings import Model
from undertone.status import Status


class Scripted:
    """`answer(text)` gives P(yes), an option, or None for a prompt that cannot be read."""

    def __init__(self, answer, rates_by="yes_no"):
        self.spec = Model(name="scripted", id="scripted", rates_by=rates_by)
        self.answer, self.asked = answer, []

    def choose(self, prompts, options):
        self.asked += [prompt.user for prompt in prompts]
        return [self._choice(self.answer(prompt.user), options) for prompt in prompts]

    def _choice(self, answer, options):
        if answer is None:
            return Choice(None, None, Status.TOO_LONG)
        if isinstance(answer, float):
            shares = {"yes": answer, "no": 1 - answer}
            return Choice(max(options, key=shares.get), shares, Status.OK)
        assert answer in options
        return Choice(answer, None, Status.OK)
