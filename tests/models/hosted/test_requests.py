"""What is sent, through the real SDKs, against each provider's documented parameters."""

import pytest
from support import PRESETS
from support.protocols import violation
from support.provider import KEY

from undertone.errors import InputError
from undertone.models.cache import digest
from undertone.models.hosted.requests import identity, to_choose, to_generate
from undertone.models.interface import Decoding, Prompt
from undertone.workflow.settings import load_settings

CATALOGUE = load_settings(PRESETS, {})
HOSTED = {name: spec.provider for name, spec in CATALOGUE.models.items() if spec.provider}
OWN_SERVERS = [("mine", provider) for provider in ("vllm", "llama-server", "ollama", "plain")]
PROMPT = Prompt("Is {it} so?", system="Be brief.")


@pytest.mark.parametrize(("name", "provider"), [*HOSTED.items(), *OWN_SERVERS])
def test_each_catalogued_model_is_asked_as_its_provider_documents(serve, hosted, name, provider):
    model = hosted(server := serve(provider), name)
    (choice,) = model.choose([PROMPT], ["yes", "no"])
    (reply,) = model.generate([PROMPT], Decoding(20))
    assert (choice.status, choice.option in {"yes", "no"}) == ("ok", True)
    assert (reply.text, reply.tokens) == ("On Is {it} so?", 5)
    assert all("Be brief." in str(body) for body in server.bodies)
    assert server.keys == {KEY}
    assert model.record()["revision"] == f"{model.spec.id}-snapshot"


@pytest.mark.parametrize(
    ("provider", "entry", "reason"),
    [
        ("anthropic", {"accepts": ["temperature"]}, "unknown parameters"),
        ("openai", {"accepts": ["temperature"]}, "unknown parameters .'max_tokens"),
        ("deepseek", {"id": "deepseek-flash", "accepts": ["json_schema"]}, "takes no schema"),
    ],
)
def test_an_undocumented_request_stops_at_once_with_the_setting(
    serve, hosted, provider, entry, reason
):
    with pytest.raises(InputError, match=rf"(?s){reason}.*models\.mine\.accepts"):
        hosted(server := serve(provider), entry=entry).choose([PROMPT], ["a", "b"])
    assert len(server.bodies) == 1


def test_models_that_think_unasked_are_told_not_to():
    for name in ("deepseek-flash", "kimi-k2.6", "claude-haiku-5-5"):
        body = to_choose(CATALOGUE.model(name), PROMPT, ["a", "b"])["body"]
        assert body["thinking"] == {"type": "disabled"}


def test_a_users_parameter_joins_the_schema_and_does_not_replace_it():
    effort = {"parameters": {"output_config": {"effort": "low"}}}
    spec = CATALOGUE.model("claude-haiku-5-5").model_copy(update=effort)
    body = to_choose(spec, PROMPT, ["a", "b"])["body"]
    assert set(body["output_config"]) == {"effort", "format"}
    assert violation("anthropic", "/v1/messages", body) is None


def test_a_server_without_a_key_is_not_sent_another_providers(server, hosted, monkeypatch):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(variable, KEY)
    hosted(server, host={"key_variable": None}).choose([PROMPT], ["a", "b"])
    assert server.keys == {"none"}


def test_every_successor_is_in_the_catalogue():
    successors = {spec.successor for spec in CATALOGUE.models.values()} - {None}
    assert successors
    assert successors <= set(HOSTED)


def test_keys_stay_as_released():
    """If this fails, users would pay again for replies that they have."""
    specs = [CATALOGUE.model(name) for name in ("gpt-4o", "claude-haiku-4-5", "kimi-k2.6")]
    specs.append(specs[0].model_copy(update={"accepts": []}))
    keys = [
        [
            identity(spec),
            to_choose(spec, PROMPT, ["a", "b"]),
            to_generate(spec, PROMPT, Decoding(9)),
        ]
        for spec in specs
    ]
    assert digest(keys)[:16] == "3c03e0b68bc4251c"
