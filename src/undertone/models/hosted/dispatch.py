"""Send many requests at once, with retries, within a provider's limit and the run's budget."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import tenacity

from undertone.errors import InputError
from undertone.models.cache import Json
from undertone.models.calls import CallContext
from undertone.models.catalogue import Model, Provider
from undertone.models.hosted.faults import Fault, Kind
from undertone.models.hosted.preflight import RETIRED_REMEDY, api_key, retirement
from undertone.models.hosted.replies import Client, Reply
from undertone.models.hosted.requests import shown_text, token_cap
from undertone.models.usage import UsageRecord
from undertone.progress import progress
from undertone.status import Status

BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=60) + tenacity.wait_random(0, 0.25)
HIDDEN_TOKENS = 500  # allowed for a provider's own additions to a request
SECONDS_BETWEEN_WARNINGS = 60
ITEM_FAULTS = {
    Kind.REFUSED: Status.REFUSED,
    Kind.TOO_LONG: Status.TOO_LONG,
    Kind.TRUNCATED: Status.TRUNCATED,
}
REMEDIES = {
    Kind.TRANSIENT: "Check the connection and {provider}.base_url; calls.patience sets the wait",
    Kind.RATE_LIMIT: "Wait, or lower {provider}.concurrency; calls.patience sets the wait",
    Kind.BAD_KEY: "The key was not accepted. Check the variable that {provider}.key_variable names",
    Kind.NO_CREDIT: "The account's credit is spent. Add some with the provider",
    Kind.NOT_FOUND: "Check {model}.id and {provider}.base_url",
    Kind.REJECTED: "The request was rejected. Check {model}.accepts and {model}.parameters",
}
log = logging.getLogger(__name__)


class _Stopped(Exception):
    """Another thread has failed, or the user has interrupted."""


class Dispatcher:
    """Sends one list of requests to a hosted model, unless it is retired or its key is missing."""

    def __init__(self, spec: Model, calls: CallContext) -> None:
        assert spec.host is not None
        # A provider may hand a retired id to a newer model, whose answers would mix with the old.
        if calls.today and spec.is_retired(calls.today):
            raise InputError(
                f"{retirement(spec, calls.today)} Some of this run's calls to it are not in "
                f"{calls.cache_dir}. {RETIRED_REMEDY}"
            )
        self.spec, self.host, self.calls = spec, spec.host, calls
        self._key = api_key(spec.host)
        self._stop = threading.Event()
        self._lock = threading.Lock()
        self._paused_until = self._quiet_until = 0.0

    def send(self, bodies: Mapping[str, Json], store: Callable[[str, Reply], None]) -> None:
        """Send the requests from as many threads as the provider's concurrency allows.

        `store` takes each key with its reply as it arrives, in the thread that fetched it. After
        the first error nothing new is sent, and the replies in flight are still stored.
        """
        waiting = iter(bodies.items())
        errors: list[BaseException] = []

        def work() -> None:
            try:
                while True:
                    with self._lock:
                        if (call := next(waiting, None)) is None:
                            return
                    # Stored by the thread that fetched it, so a kill loses only what is in flight.
                    store(call[0], self._with_retries(client, call[1]))
                    bar.update()
            except BaseException as error:
                errors.append(error)
                self._stop.set()

        with (
            closing(_connect(self.host, self._key, self.calls.settings.timeout)) as client,
            progress(None, self.spec.name, "call", len(bodies)) as bar,
            ThreadPoolExecutor(self.host.concurrency) as pool,
        ):
            try:
                for worker in [pool.submit(work) for _ in range(self.host.concurrency)]:
                    worker.result()
            finally:
                self._stop.set()
        if errors:
            raise errors[0]

    def _with_retries(self, client: Client, body: Json) -> Reply:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_retryable),
            wait=lambda state: max(_fault(state).retry_after or 0.0, BACK_OFF(state)),
            stop=tenacity.stop_before_delay(self.calls.settings.patience),
            before_sleep=self._before_sleep,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return retrying(self._attempt, client, body)
        except Fault as fault:
            if fault.kind in ITEM_FAULTS:
                return Reply(status=ITEM_FAULTS[fault.kind])
            remedy = REMEDIES[fault.kind].format(
                model=f"models.{self.spec.name}", provider=f"providers.{self.spec.provider}"
            )
            raise InputError(
                f"{self._describe(fault)}\n{remedy}. Every reply so far is stored, so running "
                "again carries on."
            ) from None

    def _attempt(self, client: Client, body: Json) -> Reply:
        self._sleep(0)
        # No token is shorter than a byte.
        most_input = len(shown_text(body).encode(errors="replace")) + HIDDEN_TOKENS
        most = self.spec.dollars(most_input, token_cap(body))
        record = UsageRecord(self.spec.name, unconfirmed=1, dollars=most)
        unbilled = replace(record, unconfirmed=0, dollars=0.0)
        self.calls.budget.reserve(record)
        try:
            while (pause := self._paused_until - time.monotonic()) > 0 or self._stop.is_set():
                self._sleep(pause)
            reply = client.send(body)
            record = self._confirmed(record, reply)
        except (Fault, _Stopped) as error:
            record = record if isinstance(error, Fault) and error.may_be_billed else unbilled
            raise
        finally:
            self.calls.budget.settle(record)
        return reply

    def _confirmed(self, ceiling: UsageRecord, reply: Reply) -> UsageRecord:
        if reply.input_tokens is None or reply.output_tokens is None:
            return replace(ceiling, calls=1)
        return replace(
            ceiling,
            calls=1,
            unconfirmed=0,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            dollars=self.spec.dollars(reply.input_tokens, reply.output_tokens),
        )

    def _before_sleep(self, state: tenacity.RetryCallState) -> None:
        fault, now = _fault(state), time.monotonic()
        with self._lock:
            # The limit is the account's, so it holds every thread back.
            if fault.kind == Kind.RATE_LIMIT or fault.retry_after is not None:
                until = now + (fault.retry_after or state.upcoming_sleep)
                self._paused_until = max(self._paused_until, until)
            if now >= self._quiet_until:
                self._quiet_until = now + SECONDS_BETWEEN_WARNINGS
                log.warning("%s Trying again.", self._describe(fault))

    def _sleep(self, seconds: float) -> None:
        if self._stop.wait(max(seconds, 0)):
            raise _Stopped

    def _describe(self, fault: Fault) -> str:
        detail = fault.detail.replace(self._key, "[key]") if self._key else fault.detail
        wait = f" It asks for a wait of {fault.retry_after:.0f} s." if fault.retry_after else ""
        return (
            f"'{self.spec.name}' at {self.host.base_url}: {' '.join(detail.split())[:400]}.{wait}"
        )


def _connect(host: Provider, key: str | None, timeout: float) -> Client:
    # Given no key, an SDK would send the one in its own variable, whatever the address.
    arguments = (host.base_url, key or "none", timeout)
    if host.protocol == "anthropic":
        from undertone.models.hosted.anthropic_client import AnthropicClient

        return AnthropicClient(*arguments)
    from undertone.models.hosted.openai_client import OpenAIClient

    return OpenAIClient(*arguments)


def _is_retryable(error: BaseException) -> bool:
    return isinstance(error, Fault) and error.kind in {Kind.TRANSIENT, Kind.RATE_LIMIT}


def _fault(state: tenacity.RetryCallState) -> Fault:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, Fault)
    return error
