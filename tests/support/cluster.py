"""Run on the login node: `python cluster.py [--cancel] ARGUMENTS` runs Snakemake with the profile,
and leaves the scheduler's record of each job in jobs.json."""

import json
import re
import subprocess
import sys
import time
from pathlib import Path


def cancel_the_first_gpu_job(run):
    """Midway: once its script has begun to write its log."""
    while run.poll() is None:
        query = ["squeue", "--noheader", "--partition=gpu", "--states=RUNNING", "--format=%i"]
        running = subprocess.check_output(query, text=True).split()
        if running and any(Path("results").glob("*/logs/stance_predict/*.log")):
            subprocess.check_call(["scancel", running[0]])
            return
        time.sleep(0.2)


if __name__ == "__main__":
    arguments = [argument for argument in sys.argv[1:] if argument != "--cancel"]
    command = [sys.executable, "-m", "snakemake", "--profile=profiles/slurm", *arguments]
    # This cluster has no accounting daemon, and its jobs are short.
    command += ["--slurm-status-command=squeue", "--slurm-init-seconds-before-status-checks=5"]
    with subprocess.Popen(command) as run:
        if "--cancel" in sys.argv:
            cancel_the_first_gpu_job(run)
    records = subprocess.check_output(["scontrol", "--oneliner", "show", "job"], text=True)
    jobs = [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in records.splitlines()]
    Path("jobs.json").write_text(json.dumps(sorted(jobs, key=lambda job: int(job["JobId"]))))
    sys.exit(run.returncode)
