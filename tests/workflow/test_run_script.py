"""How run.sh picks a Python, with stand-ins that claim a version and a machine."""

import shutil
import subprocess
import sys

import pytest
from support import ROOT

STAND_IN = """#!{python} -S
import pathlib, platform, shutil, sys
if sys.argv[1] == "-c":
    sys.version_info, sys.version = (3, {minor}, 0), "3.{minor}"
    platform.system, platform.machine = lambda: {system!r}, lambda: {machine!r}
    platform.mac_ver = lambda: ({macos!r},)
    exec(sys.argv[2])
elif sys.argv[2] == "venv":
    shutil.rmtree(sys.argv[-1], ignore_errors=True)
    (programs := pathlib.Path(sys.argv[-1], "bin")).mkdir(parents=True)
    for name in ("python", "pip", "undertone"):
        shutil.copy(__file__, programs / name)
elif sys.argv[2] == "pip":
    sys.exit({install_fails})
else:
    print("ran on 3.{minor}")
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "bin").mkdir()
    for program in ("bash", "cat", "cksum", "dirname"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    for name in ("run.sh", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def install(folder, name, minor, system="Linux", machine="x86_64", macos="", install_fails=False):
    (path := folder / "bin" / name).write_text(STAND_IN.format(python=sys.executable, **locals()))
    path.chmod(0o755)


def run(folder, **variables):
    environment = {"PATH": str(folder / "bin"), **variables}
    done = subprocess.run([folder / "run.sh", "a", "b"], env=environment, capture_output=True)
    return (done.stdout + done.stderr).decode()


def test_a_python_that_is_too_new_is_refused_or_passed_over(folder):
    install(folder, "python3", 15)
    assert "python3: it is Python 3.15, and Undertone needs 3.11 to 3.14" in run(folder)
    assert not (folder / ".venv").exists()
    install(folder, "python3.12", 12)
    assert "ran on 3.12" in run(folder)


@pytest.mark.parametrize("install_fails", [True, False])
def test_the_python_that_is_named_replaces_an_earlier_one(folder, install_fails):
    install(folder, "python3", 14, install_fails=install_fails)
    install(folder, "my python", 12)
    assert ("ran on 3.14" in run(folder)) != install_fails
    assert "ran on 3.12" in run(folder, PYTHON="my python")
    assert run(folder) == run(folder, PYTHON="my python") == "ran on 3.12\n"


@pytest.mark.parametrize(
    ("machine", "macos", "said"),
    [("x86_64", "15.1", "Intel Mac"), ("arm64", "13.6", "macOS 14"), ("arm64", "26.0", "ran on")],
)
def test_a_mac_that_torch_has_no_wheel_for_is_told_so(folder, machine, macos, said):
    install(folder, "python3", 12, "Darwin", machine, macos)
    assert said in run(folder)
