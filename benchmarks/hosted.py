"""Hosted calls against the most that a provider's limit and latency allow.

The timed path is a job's: the SDK, the budget, the usage records and the call cache.
"""

import json
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path

from benchmarks.ratio import Ratio
from undertone.models.calls import CallContext
from undertone.models.interface import Prompt
from undertone.models.load import load_entry
from undertone.models.usage import BudgetTracker
from undertone.workflow.settings import load_settings

LATENCY = 0.3  # seconds; a provider's short reply takes that or longer
ROUNDS = 60
CASES = [("openai", 16), ("anthropic", 16), ("openai", 32)]
OPTIONS = ["favor", "against", "none"]


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class Handler(BaseHTTPRequestHandler):
    """Answers with the prompt's last word, in a body that both protocols can read."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = json.dumps({"answer": body["messages"][-1]["content"].split()[-1]})
        counts = ["prompt_tokens", "completion_tokens", "input_tokens", "output_tokens"]
        reply = {
            "model": body["model"],
            "usage": dict.fromkeys(counts, 10),
            "choices": [{"message": {"content": text}, "finish_reason": "stop"}],
            "content": [{"type": "text", "text": text}],
            "stop_reason": "end_turn",
        }
        content = json.dumps(reply).encode()
        time.sleep(LATENCY)
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments: object) -> None:
        pass


def measure() -> Iterator[Ratio]:
    with Server(("127.0.0.1", 0), Handler) as server:
        serving = multiprocessing.get_context("fork").Process(target=server.serve_forever)
        serving.start()
        try:
            for protocol, concurrency in CASES:
                import_module(protocol)  # a job's cost, and not a call's
                seconds = _time(f"http://127.0.0.1:{server.server_port}", protocol, concurrency)
                limit = f"{concurrency} at once, {LATENCY} s each"
                yield Ratio(f"hosted calls, {protocol}", limit, ROUNDS * LATENCY / seconds, 0.9)
        finally:
            serving.kill()


def _time(address: str, provider: str, concurrency: int) -> float:
    host = {"base_url": address, "key_variable": None, "concurrency": concurrency}
    model = {
        "id": "m",
        "provider": provider,
        "price": {"input": 1, "output": 1, "date": "2026-01-01"},
    }
    given = {"providers": {provider: host}, "models": {"m": model}}
    settings = load_settings(Path("presets"), given)
    expected = [OPTIONS[n % len(OPTIONS)] for n in range(ROUNDS * concurrency)]
    prompts = [Prompt(f"{n} {'word ' * 150}{option}") for n, option in enumerate(expected)]
    with tempfile.TemporaryDirectory() as folder:
        context = CallContext(
            Path(folder), BudgetTracker(Path(folder), "bench", settings.budget), settings.calls
        )
        started = time.perf_counter()
        choices = load_entry(settings.model("m"), calls=context).choose(prompts, OPTIONS)
        seconds = time.perf_counter() - started
    if [choice.option for choice in choices] != expected:
        raise AssertionError("the answers are not those that the server gave")
    return seconds
