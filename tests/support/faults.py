"""Running the `undertone` command, and doing it harm."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

import pytest


class Running:
    """The command in a process group of its own, on the code of `folder`."""

    def __init__(self, folder, *arguments):
        self.output = tempfile.TemporaryFile("w+")  # noqa: SIM115  not on the disk that is filled
        self.process = subprocess.Popen(
            [
                sys.executable,
                "-c",
                "from undertone.workflow.cli import main; main()",
                *arguments,
            ],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(folder / "src")},
            stdout=self.output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def until(self, has_happened):
        while not has_happened():
            assert self.process.poll() is None, f"the moment never came:\n{self.said()}"
            time.sleep(0.02)
        return self

    def kill(self):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def ends(self, well=True):
        assert (self.process.wait() == 0) == well, self.said()
        return self.said()

    def said(self):
        self.output.seek(0)
        return self.output.read()


@contextmanager
def small_disk(folder):
    mount = ["mount", "-t", "tmpfs", "-o", "size=3g", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(folder):
    with (ballast := folder / "ballast").open("wb", buffering=0) as file, suppress(OSError):
        while file.write(bytes(2**22)):
            pass
    yield
    ballast.unlink()


def damage(path):
    """Flip some bytes in the middle."""
    content = bytearray(path.read_bytes())
    middle = slice(len(content) // 2, len(content) // 2 + 8)
    content[middle] = bytes(byte ^ 255 for byte in content[middle])
    path.write_bytes(content)
