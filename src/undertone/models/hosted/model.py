"""A language model that answers over HTTP."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from undertone.errors import InputError
from undertone.models.cache import Json
from undertone.models.calls import Answer, CallContext, Caller, Store
from undertone.models.catalogue import Model
from undertone.models.hosted.dispatch import Dispatcher
from undertone.models.hosted.replies import Reply, checked_reply, read_choice, read_generation
from undertone.models.hosted.requests import identity, to_choose, to_generate
from undertone.models.interface import Choice, Decoding, Generation, Prompt


class HostedModel:
    """A `LanguageModel` at a provider. It needs a key and the network only for an uncached call."""

    def __init__(self, spec: Model, calls: CallContext) -> None:
        self.spec, self.calls = spec, calls
        self.caller = Caller(spec.name, identity(spec), calls)
        self.served_by: set[str] = set()

    def record(self) -> dict[str, Any]:
        """Return a table's metadata on this model. Its revision is the snapshot that answered."""
        return {
            "id": self.spec.id,
            "revision": self.spec.revision or ", ".join(sorted(self.served_by)) or None,
            "dtype": None if self.spec.dtype == "auto" else self.spec.dtype,
            "device": f"hosted by {self.spec.provider}",
            "batch_size": None,
        }

    def generate(self, prompts: Sequence[Prompt], decoding: Decoding) -> list[Generation]:
        """Ask for a reply to each prompt."""
        requests = [to_generate(self.spec, prompt, decoding) for prompt in prompts]
        return self._ask(requests, partial(read_generation, keep_cut=decoding.keep_cut))

    def choose(self, prompts: Sequence[Prompt], options: Sequence[str]) -> list[Choice]:
        """Ask for one of the options for each prompt, and read which the reply names."""
        requests = [to_choose(self.spec, prompt, options) for prompt in prompts]
        return self._ask(requests, partial(read_choice, options=options))

    def _ask(self, requests: Sequence[Json], read: Callable[[Reply], Answer]) -> list[Answer]:
        def send(missing: Mapping[str, int], store: Store) -> None:
            if self.calls.replay:
                raise InputError(
                    f"{len(missing)} calls to '{self.spec.name}' are not in {self.calls.cache_dir},"
                    " and replay=true makes none. Use the cache_dir, seed and settings of the run"
                    " to be replayed, or drop replay."
                )
            bodies = {key: requests[row]["body"] for key, row in missing.items()}
            Dispatcher(self.spec, self.calls).send(
                bodies, lambda key, reply: store({key: as_stored(reply)})
            )

        def as_stored(reply: Reply) -> Json:
            context = {"context_tokens": self.spec.context_tokens}
            return reply.model_copy(update=context).model_dump(exclude_none=True)

        def read_stored(stored: Json) -> Answer:
            reply = Reply(**stored)
            self.served_by.update(filter(None, [reply.served_by]))
            return read(reply)

        check = partial(checked_reply, self.spec, final=self.calls.replay)
        return self.caller.answers(requests, send, read_stored, check)
