"""Weights that are cut short or damaged, on their way and on disk."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import torch
from support.faults import damage

from undertone.errors import InputError
from undertone.models.catalogue import Model
from undertone.models.load import load_entry
from undertone.models.local.training import Progress, ResumePoint

COMMIT = "c" * 40
# A job loads its model offline, so a template that was not fetched would change every prompt.
NEEDED = ["config.json", "generation_config.json", "tokenizer_config.json", "chat_template.jinja"]
NEEDED += ["merges.txt", "spiece.model", "1_Pooling/config.json"]
WANTED = {name: name.encode() for name in NEEDED} | {"model.safetensors": bytes(range(256)) * 99}
FILES = WANTED | {name: name.encode() for name in ("pytorch_model.bin", "onnx/config.json")}
FETCH = (
    "import time; time.sleep = lambda seconds: None;"
    "from undertone.models import catalogue; from undertone.models.local import hub;"
    "print(hub.download(catalogue.Model(name='mine', id='our/model', revision='v2')))"
)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.paths.append(self.path)
        name = self.path.partition(f"/resolve/{COMMIT}/")[2]
        listing = [
            {"type": "file", "path": p, "size": len(b), "oid": etag(b)} for p, b in FILES.items()
        ]
        about = listing if "/tree/" in self.path else {"id": "our/model", "sha": COMMIT}
        self.body = FILES.get(name) or json.dumps(about).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(self.body)))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", etag(self.body))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        cut = self.server.cuts and self.path.endswith(".safetensors")
        self.wfile.write(self.body[:999] if cut else self.body)


def etag(content):
    return hashlib.sha1(content).hexdigest()


def test_a_cut_download_says_so_and_the_next_has_the_revisions_files(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        hub = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
        env = os.environ | hub | {"HF_HUB_OFFLINE": "0", "HF_TOKEN": ""}
        runs, server.paths = [], []
        for server.cuts in (True, False):
            command = [sys.executable, "-c", FETCH]
            runs.append(
                subprocess.run(command, env=env, capture_output=True, text=True, timeout=60)
            )
        server.shutdown()
    assert "InputError: The model 'mine' could not be downloaded" in runs[0].stderr
    folder = Path(runs[1].stdout.strip())
    files = (path for path in folder.rglob("*") if path.is_file())
    assert {path.relative_to(folder).as_posix(): path.read_bytes() for path in files} == WANTED
    assert any("/revision/v2" in path for path in server.paths)


def test_weights_that_are_cut_short_on_disk_name_the_remedy(tiny, tmp_path):
    folder = shutil.copytree(tiny("llama").id, tmp_path / "model")
    os.truncate(folder / "model.safetensors", 9000)
    with pytest.raises(InputError, match=r"weights of 'mine' are damaged .* Copy them"):
        load_entry(Model(name="mine", id=str(folder)))


@pytest.mark.parametrize("harm", [damage, lambda path: os.truncate(path, 500)])
def test_a_damaged_resume_point_starts_the_training_again(harm, tmp_path, caplog):
    resume, layer = ResumePoint(tmp_path / "resume.pt"), torch.nn.Linear(99, 99)
    resume.save(Progress(epoch=3), layer)
    assert resume.restore(layer).epoch == 3
    harm(resume.path)
    assert resume.restore(layer) == Progress()
    assert "is damaged, so this training starts again" in caplog.text


def test_a_finished_training_clears_what_a_kill_left_and_no_other_trainings_point(tmp_path):
    for name in ("a.pt", ".a.pt.0123.partial", "b.pt"):
        (tmp_path / name).touch()
    ResumePoint(tmp_path / "a.pt").clear()
    assert [path.name for path in tmp_path.iterdir()] == ["b.pt"]
