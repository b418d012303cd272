"""How often `measure`'s intervals cover, and how many labels `ppi_py` needs for the same width.

    python -m benchmarks.measure labels [TASK ...] | speed

All of people's labels but a sheet's are hidden. The truth is the estimate from all of them.
`ppi_py` has power tuning and a simple random sample. It is given the model's label, and in a
second column whichever of that and the model's probability serves it better.
"""

import os
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import ppi_py
from scipy.special import expit
from scipy.stats import gmean

import undertone as ut
from undertone.models.load import load_encoder
from undertone.questions.measure.estimates import CORRECTED, HUMAN_ONLY, Sample, fits
from undertone.questions.measure.model import Model
from undertone.questions.measure.stages import components, prepare
from undertone.stats.regression import solve
from undertone.stats.sampling import chances, draw

DATA = Path(os.environ.get("UNDERTONE_DATA", "data"))
DRAWS, PEER_DRAWS, SIZES = int(os.environ.get("UNDERTONE_DRAWS", 500)), 30, (100, 300)
TWEETS, SMALL_GROUP, RARE = 4000, 0.07, 0.02
# These were listed before anything was tuned. A rare one has the task's yeses cut to 2%.
OF_A_FLAG = {
    "prevalence": "y ~ 1",
    "common group": "y ~ common",
    "group of 7%": "y ~ small",
    "trend": "y ~ log_length",
    "logistic": "y ~ common + log_length",
    "as a predictor": "log_length ~ y",
    "prevalence of 2%": "y ~ 1",
}
OF_CLASSES = {"a class's share": "y ~ 1", "a class in a group of 7%": "y ~ small"}
OF_CLASSES |= {"classes as a predictor": "log_length ~ y"}
OF_A_RATING = {"mean rating": "y ~ 1", "rating in a group of 7%": "y ~ small"}
OF_A_RATING |= {"rating as a predictor": "log_length ~ y"}
TONES = {tone: f"This text is {tone}." for tone in ("negative", "neutral", "positive")}


def politeness() -> pd.DataFrame:
    """GPT-4o's labels, and the features of wording that are nearest to 30% and to 7%."""
    rows = pd.read_csv(DATA / "politeness" / "politeness_dataset.csv")
    features, said = rows.filter(like="Feature_"), rows["Prediction_gpt-4o"] == "polite"
    groups = {
        n: (features.mean() - s).abs().idxmin()
        for n, s in [("common", 0.3), ("small", SMALL_GROUP)]
    }
    sure = rows["Confidence_gpt-4o"].where(said, 1 - rows["Confidence_gpt-4o"])
    table = features.rename(columns={column: name for name, column in groups.items()})
    return table.assign(text=rows.Text, y=said, y_confidence=sure, true=rows.Prediction_human)


def tweets(task: str, definition: object) -> pd.DataFrame:
    """The default labeller's labels. The groups are tweets with a hashtag, and the shortest."""
    part = "train" if task == "offensive" else "test"
    texts = (DATA / "tweeteval" / task / f"{part}_text.txt").read_text("utf-8").split("\n")[:-1]
    true = np.loadtxt(DATA / "tweeteval" / task / f"{part}_labels.txt")
    rows = ut.annotate(pd.DataFrame({"text": texts, "true": true}).head(TWEETS), {"y": definition})
    is_short = rows.text.str.len().rank(method="first", pct=True) <= SMALL_GROUP
    return rows.drop(columns="y_status").assign(common=rows.text.str.contains("#"), small=is_short)


def cases(task: str) -> Iterator[tuple[str, Model, np.ndarray]]:
    """Yield each estimate's name, its model, and all of people's labels."""
    rows = (
        politeness()
        if task == "politeness"
        else tweets(task, TONES if task == "sentiment" else "This text is offensive.")
    )
    rows = (
        rows.dropna(subset="y")
        .assign(log_length=lambda d: np.log(d.text.str.len()))
        .reset_index(drop=True)
    )
    vectors = load_encoder("minilm").embed(rows.text)
    lists = [(rows, OF_A_FLAG)]
    if task == "sentiment":
        rated = rows.assign(y=rows.y.cat.codes)
        lists = [(rows, OF_CLASSES), (rated, OF_A_RATING)]
    for table, formulas in lists:
        for name, formula in formulas.items():
            kept = table
            if "2%" in name:
                most = round(RARE / (1 - RARE) * (table.true == 0).sum())
                kept = table[(table.true == 0) | (table.true.cumsum() <= most)]
            family = "logistic" if name == "logistic" else "linear"
            given = kept.drop(columns="true").assign(item_id=kept.index)
            model = prepare(given, formula, family, ["y"])
            model = replace(model, asked=[model.terms[model.wanted.argmax()]])
            yield (
                name,
                replace(model, embedding=components(vectors[kept.index])),
                kept.true.to_numpy(float),
            )


def ours(
    model: Model, true: np.ndarray, size: int, rng: np.random.Generator, estimator: str
) -> np.ndarray:
    """Draw a sheet, fill it in, and return the wanted term's estimate."""
    drawn = draw(model.draw_weights, size, rng)
    sample = Sample(drawn, {"y": true[drawn]}, 1 / chances(model.draw_weights[drawn], len(true)))
    outcome, column = divmod(model.wanted.argmax(), len(model.columns))
    return np.array(
        next(fit for n, fit in enumerate(fits(model, sample, estimator)) if n == outcome).estimates[
            column
        ]
    )


def peer_width(
    model: Model, true: np.ndarray, said: np.ndarray, size: int, rng: np.random.Generator
) -> float:
    x, y, _ = model.rows_with({"y": true}, np.ones(len(true)))[0]
    known = rng.permutation(len(y)) < size
    if x.shape[1] == 1:
        ends = ppi_py.ppi_mean_ci(y[known], said[known], said[~known], alpha=0.05)
    else:
        interval = ppi_py.ppi_logistic_ci if model.logistic else ppi_py.ppi_ols_ci
        ends = interval(x[known], y[known], said[known], x[~known], said[~known], alpha=0.05)
    return float(np.diff(ends, axis=0)[0, model.wanted.argmax()])


def peer_labels(width: float, size: int, width_at: Callable[[int], float]) -> float:
    """Interpolate the multiple of our labels at which the peer's mean width is ours."""
    multiples, widths = [], []
    for multiple in (0.5, 1, 1.5, 2.5, 4, 7):
        multiples.append(multiple)
        widths.append(np.mean([width_at(round(multiple * size)) for _ in range(PEER_DRAWS)]))
        if widths[-1] < width:
            break
    return float(np.exp(np.interp(-np.log(width), -np.log(widths), np.log(multiples))))


def labels(*tasks: str) -> None:
    rows, rng = [], np.random.default_rng(2027)
    for task in tasks or ("politeness", "offensive", "sentiment"):
        for name, model, true in cases(task):
            whole = model.rows_with({"y": true}, np.ones(len(true)))[0]
            truth, row = (
                solve([whole], model.logistic).coefficients[model.wanted.argmax()],
                {"task": task, "estimate": name},
            )
            for size in SIZES:
                _, low, high = np.transpose(
                    [ours(model, true, size, rng, CORRECTED) for _ in range(DRAWS)]
                )
                row[f"covered, {size}"], width = (
                    np.mean((low <= truth) & (truth <= high)),
                    np.nanmean(high - low),
                )
            alone = [ours(model, true, size, rng, HUMAN_ONLY) for _ in range(DRAWS // 5)]
            row["width over people's alone"] = width / np.nanmean(np.diff(alone)[:, 1])
            if "y" in model.formula.outcome:  # ppi_py corrects only an outcome
                given = [model.as_said[0].y]
                if not model.classes("y") and not model.is_rating("y"):
                    given.append(model.items.confidence.y.to_numpy())
                needed = [
                    peer_labels(
                        width, size, lambda n, m=model, t=true, s=said: peer_width(m, t, s, n, rng)
                    )
                    for said in given
                ]
                row["ppi_py"], row["at its best"] = needed[0], min(needed)
            rows.append(row)
            print(
                {key: round(float(v), 3) if isinstance(v, float) else v for key, v in row.items()},
                flush=True,
            )
    table = pd.DataFrame(rows)
    print(
        table.round(2).to_string(), table[["ppi_py", "at its best"]].dropna().agg(gmean), sep="\n"
    )


def speed(items: int = 1_000_000, known: int = 1000) -> None:
    """Time whole calls, each after a small one that loads and compiles what it needs."""
    rng = np.random.default_rng(0)
    group = rng.random(items) < 0.3
    true = (rng.random(items) < 0.3 + 0.2 * group) * 1.0
    sure = expit(3 * true - 1 + rng.normal(size=items))
    table = pd.DataFrame(
        {"item_id": range(items), "group": group, "y": sure > 0.5, "y_confidence": sure}
    )
    x, said = np.c_[np.ones(items), group], table.y.to_numpy(float)
    for name, formula, peer in [
        ("prevalence", "y ~ 1", ppi_py.ppi_mean_ci),
        ("linear", "y ~ group", ppi_py.ppi_ols_ci),
        ("logistic", "y ~ group", ppi_py.ppi_logistic_ci),
    ]:
        family = "logistic" if name == "logistic" else "linear"
        for n in (10_000, items):
            sheet = ut.labelling_sheet(table[:n], formula, known, family=family)
            sheet["y"] = true[sheet.item_id]
            given = x[:known], true[:known], said[:known], x[known:n], said[known:n]
            started = time.process_time()
            peer(*(each for each in given if each.ndim == 1 or name != "prevalence"), alpha=0.05)
            between = time.process_time()
            ut.measure(table[:n], formula, human_labels=sheet, family=family)
            theirs, own = between - started, time.process_time() - between
        tracemalloc.start()
        ut.measure(table, formula, human_labels=sheet, family=family)
        peak = tracemalloc.get_traced_memory()[1] / 2**30
        tracemalloc.stop()
        print(f"{name}: {own:.2f} s and {peak:.2f} GiB. ppi_py takes {theirs:.2f} s.")


if __name__ == "__main__":
    {"labels": labels, "speed": speed}.get("".join(sys.argv[1:2]), lambda *_: sys.exit(__doc__))(
        *sys.argv[2:]
    )
