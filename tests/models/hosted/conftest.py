from contextlib import ExitStack

import pytest
import tenacity
from support import PRESETS
from support.provider import KEY, Provider

from undertone.models import catalogue
from undertone.models.calls import CallContext
from undertone.models.costs import usage
from undertone.models.hosted import dispatch
from undertone.models.load import load_entry
from undertone.models.usage import BudgetTracker, read_usage_records
from undertone.workflow.settings import load_settings

SETTINGS = load_settings(PRESETS, {})  # once, as parsing the presets takes longer than a call
# A dollar for the server's 100 input tokens, and nothing for output.
PRICE = {"input": 10_000, "output": 0, "date": "2026-01-01"}


@pytest.fixture(autouse=True)
def _short_waits_and_a_key(monkeypatch, tmp_path):
    monkeypatch.setattr(dispatch, "BACK_OFF", tenacity.wait_fixed(0.01))
    monkeypatch.setenv("TEST_KEY", KEY)
    # Each client would parse a bundle of certificates, which plain HTTP does not need.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))


@pytest.fixture
def serve():
    with ExitStack() as servers:
        yield lambda *arguments, **named: servers.enter_context(Provider(*arguments, **named))


@pytest.fixture(params=["openai", "anthropic"])
def server(request, serve):
    return serve(request.param)


@pytest.fixture
def hosted(tmp_path):
    """A model at `server`, as a job loads it. Without `name`, a new entry that costs PRICE."""

    def load(
        server,
        name="mine",
        entry=None,
        concurrency=1,
        host=None,
        calls=None,
        budget=None,
        replay=False,
    ):
        address = {"base_url": server.url, "key_variable": "TEST_KEY", "concurrency": concurrency}
        mine = {"id": "mine", "provider": server.name, "price": PRICE} | (entry or {})
        spec = dict(SETTINGS.models[name]) if name in SETTINGS.models else mine
        known = dict(SETTINGS.providers.get(server.name, {}))
        provider = catalogue.Provider(**known | address | (host or {}))
        assert (spec["provider"], provider.base_url) == (server.name, server.url)
        limits = dict(SETTINGS.calls) | {"max_null_share": 1, "patience": 30} | (calls or {})
        tracker = BudgetTracker(tmp_path / "usage", "stance", budget)
        context = CallContext(tmp_path / "cache", tracker, catalogue.CallSettings(**limits), replay)
        return load_entry(catalogue.Model(**spec, name=name, host=provider), calls=context)

    return load


@pytest.fixture
def used(tmp_path):
    return lambda: usage(read_usage_records(tmp_path / "usage")).iloc[0]
