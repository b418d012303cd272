"""A loopback server that behaves as a provider does, and misbehaves on request."""

import json
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.protocols import failure, success, violation

KEY = "sk-test-0123456789abcdef"


@dataclass
class Response:
    """`body` is JSON or bytes. With none, the connection is dropped."""

    body: object = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0.0


class Provider(ThreadingHTTPServer):
    """`script` holds the next responses, or functions of the request that give one."""

    request_queue_size = 256

    def __init__(self, name="openai", latency=0.0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.name, self.latency = name, latency
        self.script, self.bodies, self.times, self.keys = [], [], [], set()
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}" + ("" if name == "anthropic" else "/v1")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """A client that timed out or was killed has hung up."""

    def says(self, text, stop="done"):
        return lambda body: Response(success(self.name, body, text, stop))

    def fails(self, status, kind, message="", headers=None, **more):
        return Response(failure(self.name, kind, message, **more), status, headers or {})

    def answer(self, body):
        """An option that depends on the prompt alone, in the form that was asked for."""
        prompt, whole = body["messages"][-1]["content"], json.dumps(body)
        if listed := re.search(r'"enum": (\[.*?\])', whole):
            options, as_json = json.loads(listed[1]), True
        elif listed := re.search(r"with one of (\".*\")\.$", prompt):
            options, as_json = json.loads(f"[{listed[1]}]"), True
        elif listed := re.search(r"nothing else: (.*)\.$", prompt):
            options, as_json = listed[1].split(", "), False
        else:
            options, as_json = [f"On {prompt}"], False
        option = options[zlib.crc32(prompt.encode()) % len(options)]
        text = json.dumps({"answer": option}) if as_json else option
        return Response(success(self.name, body, text), delay=self.latency)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.bodies.append(body)
            server.times.append(time.monotonic())
            server.keys.add(self.headers["x-api-key"] or self.headers["Authorization"].split()[-1])
            server.in_flight += 1
            server.most_in_flight = max(server.most_in_flight, server.in_flight)
            response = server.script.pop(0) if server.script else server.answer
        if problem := violation(server.name, self.path, body):
            response = server.fails(400, "invalid_request_error", problem)
        response = response(body) if callable(response) else response
        time.sleep(response.delay)
        with server.lock:
            server.in_flight -= 1
        self._respond(response)

    def _respond(self, response):
        if response.body is None:
            self.close_connection = True
            return
        raw = isinstance(response.body, bytes)
        content = response.body if raw else json.dumps(response.body).encode()
        self.send_response(response.status)
        usual = {"Content-Type": "application/json", "Content-Length": str(len(content))}
        for name, value in (usual | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
