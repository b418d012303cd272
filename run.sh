#!/usr/bin/env bash
# ./run.sh [SNAKEMAKE ARGUMENTS]     run the workflow
# ./run.sh test [--e2e | --slow] [PYTEST ARGUMENTS]     lint, check types, test
# ./run.sh test FILE [PYTEST ARGUMENTS]     only that file's or folder's tests
# ./run.sh bench [NAME ...]     measure speed, as ratios
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

find_python() {
  local candidate
  for candidate in ${PYTHON:-python3 python3.13 python3.12 python3.11}; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  echo "Undertone needs Python 3.11 or later. Install it, or name it: PYTHON=/path/to/python ./run.sh" >&2
  return 1
}

venv=$PWD/.venv
# Snakemake does not quote the interpreter's path, so that path may hold no space or bracket.
if [[ $PWD == *[[:space:]\(\)\&\']* ]]; then
  venv=${XDG_CACHE_HOME:-$HOME/.cache}/undertone/venv-$(pwd | cksum | cut -d' ' -f1)
fi

# The stamp is written last, so an interrupted install is picked up again.
wanted=$(cat pyproject.toml constraints.txt | cksum)
if [[ "$(cat "$venv/installed" 2>/dev/null)" != "$wanted" ]]; then
  echo "Installing into $venv; this takes a few minutes." >&2
  if [[ ! -x $venv/bin/pip ]]; then
    python=$(find_python)
    "$python" -m venv "$venv"
  fi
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
