"""A language model whose answers a test decides."""

from undertone.models.catalogue import Model
from undertone.models.interface import Choice, Generation
from undertone.status import Status


class Scripted:
    """`answer(text)` gives P(yes), an option, or None for a prompt that cannot be read.

    Each generated reply is a mark of its own, so that a test can follow it into later prompts.
    """

    def __init__(self, answer, rates_by="yes_no", name="scripted"):
        self.spec = Model(name=name, id=name, rates_by=rates_by)
        self.answer, self.asked, self.written = answer, [], []

    def choose(self, prompts, options):
        self.asked += [prompt.user for prompt in prompts]
        return [self._choice(self.answer(prompt.user), options) for prompt in prompts]

    def generate(self, prompts, decoding):
        first = len(self.written)
        self.written += [(prompt.user, decoding) for prompt in prompts]
        return [Generation(f"<note {n}>", 2, Status.OK) for n in range(first, len(self.written))]

    def _choice(self, answer, options):
        if answer is None:
            return Choice(None, None, Status.TOO_LONG)
        if isinstance(answer, float):
            shares = {"yes": answer, "no": 1 - answer}
            return Choice(max(options, key=shares.get), shares, Status.OK)
        assert answer in options
        return Choice(answer, None, Status.OK)
