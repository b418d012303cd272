#!/usr/bin/env bash
# ./run.sh [ARGUMENTS]     install what is missing, and run `undertone`; see --help
# ./run.sh test [--e2e | --slow] [PYTEST ARGUMENTS]     lint, check types, test
# ./run.sh test FILE [PYTEST ARGUMENTS]     only that file's or folder's tests
# ./run.sh bench [NAME ...]     measure speed, as ratios
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

# Prints why torch has no wheel for this interpreter, or nothing.
read -r -d '' OBSTACLE <<'PYTHON' || true
import platform, sys
if not (3, 11) <= sys.version_info[:2] <= (3, 14):
    print("it is Python %d.%d, and Undertone needs 3.11 to 3.14" % sys.version_info[:2])
elif platform.system() == "Darwin" and platform.machine() != "arm64":
    print("it is built for an Intel Mac, for which torch has no wheel; use Apple Silicon or Linux")
elif platform.system() == "Darwin" and int(platform.mac_ver()[0].split(".")[0]) < 14:
    print("torch needs macOS 14 or later")
PYTHON

find_python() {
  local candidate obstacle refused="" candidates=(python3 python3.14 python3.13 python3.12 python3.11)
  if [[ -n ${PYTHON:-} ]]; then
    candidates=("$PYTHON")
  fi
  for candidate in "${candidates[@]}"; do
    if ! obstacle=$("$candidate" -c "$OBSTACLE" 2>/dev/null); then
      continue
    elif [[ -z $obstacle ]]; then
      echo "$candidate"
      return
    fi
    refused+=$'\n'"  $candidate: $obstacle."
  done
  echo "None of ${candidates[*]} can run Undertone.$refused" >&2
  echo "Install Python 3.11 to 3.14, or name it: PYTHON=/path/to/python ./run.sh" >&2
  return 1
}

build_of() {
  "$1" -c 'import platform, sys; print(sys.version, platform.machine())' 2>/dev/null
}

venv=$PWD/.venv
# Snakemake does not quote the interpreter's path, so that path may hold no space or bracket.
if [[ $PWD == *[[:space:]\(\)\&\']* ]]; then
  venv=${XDG_CACHE_HOME:-$HOME/.cache}/undertone/venv-$(pwd | cksum | cut -d' ' -f1)
fi

# An environment is made anew if it never worked, or is not of the Python that was asked for.
if [[ -n ${PYTHON:-} || ! -f $venv/installed || -z $(build_of "$venv/bin/python") ]]; then
  python=$(find_python)
  if [[ ! -x $venv/bin/pip || $(build_of "$python") != "$(build_of "$venv/bin/python")" ]]; then
    "$python" -m venv --clear "$venv"
  fi
fi

# The stamp is written last, so an interrupted install is picked up again.
wanted=$(cat pyproject.toml constraints.txt | cksum)
if [[ "$(cat "$venv/installed" 2>/dev/null)" != "$wanted" ]]; then
  echo "Installing into $venv; this takes a few minutes." >&2
  "$venv/bin/python" -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
  echo "$wanted" >"$venv/installed"
fi
export PATH="$venv/bin:$PATH"

if [[ "${1:-}" == test ]]; then
  shift
  for argument in "$@"; do
    if [[ $argument == tests/?* ]]; then
      exec pytest "$@"
    fi
  done
  ruff check .
  ruff format --check .
  mypy
  exec pytest --numprocesses auto --maxprocesses 4 --dist loadgroup "$@"
fi
if [[ "${1:-}" == bench ]]; then
  shift
  exec python -m benchmarks "$@"
fi
exec undertone "$@"
