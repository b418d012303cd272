"""llama.cpp's real server on loopback. UNDERTONE_LLAMA_SERVER and UNDERTONE_GGUF name its files."""

import os
import socket
import subprocess
from contextlib import contextmanager

import httpx2
import pytest
import tenacity

CONTEXT = 1024


@contextmanager
def llama_server(*more_options):
    """Yields the server's address, once it has loaded its model."""
    program, weights = (os.getenv(f"UNDERTONE_{name}") for name in ("LLAMA_SERVER", "GGUF"))
    if not (program and weights):
        pytest.skip("set UNDERTONE_LLAMA_SERVER and UNDERTONE_GGUF")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT} --parallel 1 --threads 1"
    address = f"http://127.0.0.1:{port}"
    with subprocess.Popen([program, "--model", weights, *options.split(), *more_options]) as server:
        try:
            patience = {"stop": tenacity.stop_after_delay(60), "wait": tenacity.wait_fixed(0.2)}
            tenacity.Retrying(**patience)(
                lambda: httpx2.get(f"{address}/health").raise_for_status()
            )
            yield address
        finally:
            server.kill()
