"""`sliceline` and `cleanlab` on the tables of benchmarks/audit.py, in their own environment."""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sliceline.slicefinder import Slicefinder

MOST_BYTES = 8 * 2**30  # so that sliceline fails before the machine does


def fitted(features: np.ndarray, wrong: pd.Series) -> Slicefinder:
    """Search single values and pairs, and list up to ten slices, as we do."""
    finder = Slicefinder(alpha=0.95, k=10, max_l=2, verbose=False)
    return finder.fit(features, wrong.to_numpy(float))


def slices(tables: list[pd.DataFrame]) -> dict:
    """It reads no text, so a table has a column for each of the words that may be planted."""
    found = []
    for rows in tables:
        features = rows.drop(columns="wrong").apply(lambda each: pd.factorize(each)[0]).to_numpy()
        finder = fitted(features, rows.wrong)
        members = finder.transform(features).T if len(finder.top_slices_) else []
        found.append([np.flatnonzero(each).tolist() for each in members])
    return {"slices": found}


def speed(tables: list[pd.DataFrame]) -> dict:
    (rows,) = tables
    for _ in range(2):
        started = time.process_time()
        fitted(rows.drop(columns="wrong").to_numpy(), rows.wrong)
    return {"seconds": time.process_time() - started}


def labels(tables: list[pd.DataFrame]) -> dict:
    found: dict[str, list] = {}
    for rows in tables:
        given, shares = rows.pop("given").to_numpy(), rows.to_numpy()
        for method in ("self_confidence", "normalized_margin", "confidence_weighted_entropy"):
            doubt = 1 - get_label_quality_scores(given, shares, method=method)
            found.setdefault(method, []).append(doubt.tolist())
        listed = find_label_issues(given, shares, n_jobs=1) * found["self_confidence"][-1]
        found.setdefault("its list of issues", []).append(listed.tolist())
    return found


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    way, job, result = sys.argv[1:]
    paths = sorted(Path(json.loads(Path(job).read_text())["folder"]).glob("*.csv"))
    read = [pd.read_csv(path, keep_default_na=False) for path in paths]
    Path(result).write_text(
        json.dumps({"slices": slices, "speed": speed, "labels": labels}[way](read))
    )
