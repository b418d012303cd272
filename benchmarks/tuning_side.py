"""Time `tune_steering` in whichever Undertone is found: `python tuning_side.py JOB RESULT`."""

import json
import sys
import time
from pathlib import Path

import pandas as pd

import undertone as ut

job, started = json.loads(Path(sys.argv[1]).read_text()), time.perf_counter()
result = ut.tune_steering(job["model"], pd.read_parquet(job["texts"]), name=job["name"])
found = {"seconds": time.perf_counter() - started, "said": str(result)}
Path(sys.argv[2]).write_text(json.dumps(found))
