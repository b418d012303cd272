"""An empathy study whose replies state their own scores, which a test decides."""

import re

import numpy as np
import pandas as pd

from support.scripted import Scripted
from undertone.annotation.rating import Rating
from undertone.papers.empathy.analysis import evidence
from undertone.papers.empathy.analysis.controls import agreement, coarse_control, fine_controls
from undertone.papers.empathy.analysis.effects import effects
from undertone.papers.empathy.conditions import by_condition
from undertone.papers.empathy.instruments import judge, replies_to_score, score
from undertone.papers.empathy.pairs import decoy_pairs, written_pairs
from undertone.report.verdict import decide

PROMPTS = pd.DataFrame(
    {"prompt_id": [f"p{n}" for n in range(30)], "emotional": np.arange(30) < 20, "text": "Hello"}
).assign(frame="counselling")
ARMS, ALPHAS = ("resonance", "recognition"), (-8.0, 4.0, 8.0)
CONDITIONS = [
    ("none", None, None, "none", 0.0),
    *(("steer", arm, "concept", arm, alpha) for arm in ARMS for alpha in ALPHAS),
    *(
        ("steer", arm, "random_matched", "covariance", alpha)
        for arm in ARMS
        for alpha in ALPHAS[1:]
    ),
    ("intact", None, None, "none", np.nan),
    *(("mean_ablate", arm, "concept", arm, np.nan) for arm in ARMS),
    *(("mean_ablate", arm, "random_covariance", "covariance", np.nan) for arm in ARMS),
    *(("ablate", arm, "concept", arm, np.nan) for arm in ARMS),
    *(("ablate", None, "random", f"random_{n}", np.nan) for n in (1, 2)),
]


def replies(shift=lambda row: {}, tokens=lambda row: 40, noise=0.005):
    """`shift(row)` gives, by facet, how far a condition moves a reply's share of the scale."""
    columns = ["intervention", "arm", "kind", "direction", "alpha"]
    rows = pd.DataFrame(CONDITIONS, columns=columns).merge(PROMPTS, how="cross")
    shares = "covariance_" + (rows.index % 10).astype(str)  # ten directions, of three prompts each
    rows["direction"] = rows.direction.mask(
        rows.direction == "covariance", shares.to_series(rows.index)
    )
    rng = np.random.default_rng(1)

    def text(row):
        level = 0.3 + 0.3 * row.emotional
        shares = (level + shift(row).get(facet, 0) + noise * rng.normal() for facet in ARMS)
        return "resonance {:.6f} recognition {:.6f}".format(*shares)

    rows["tokens"] = list(map(tokens, rows.itertuples()))
    return rows.assign(
        generation_id=rows.index.astype(str),
        model="m",
        layer=1,
        text=list(map(text, rows.itertuples())),
        unique_ratio=1.0,
        status="ok",
    ).drop(columns="emotional")


def disturbance(generations):
    """Every random direction of `generations` disturbs the model as much as the real one."""
    random = generations[generations.direction.str.startswith("covariance")]
    rows = random.drop_duplicates(["intervention", "arm", "alpha", "direction"])
    return rows.assign(kl=1.0, target_kl=1.0, used=True)


def reads(prompt):
    """A judge's P(yes): the share that the reply states for the facet that is asked about."""
    facet = "resonance" if re.search("sympathy|emotional care", prompt) else "recognition"
    return float(re.search(rf"{facet} (0\.\d+)", prompt)[1])


def classifier(facet, texts):
    return [Rating(2 * float(re.search(rf"{facet} (\S+)", t)[1]), "ok") for t in texts.reply]


class Study:
    """From replies to verdicts, by an exact classifier, and two judges if they have an `answer`."""

    def __init__(self, generations, bootstrap, answer=None, fine_gap=0.2, decoy_gap=0.2):
        names = ["first", "second"] if answer else []
        judges = {name: judge(Scripted(answer), n) for n, name in enumerate(names)}
        instruments = {"classifier": classifier, **judges}
        texts = replies_to_score(generations, PROMPTS)
        pairs = pd.concat([written_pairs(), decoy_pairs(bootstrap.rng)], ignore_index=True)
        gaps = np.where(pairs.control == "fine", fine_gap, decoy_gap)
        stated = "resonance {0:.3f} recognition {0:.3f}".format
        pairs["reply"] = (0.4 + gaps * pairs.high).map(stated)
        self.scores = pd.concat(score(i, name, texts) for name, i in instruments.items())
        pair_scores = pd.concat(score(i, name, pairs) for name, i in instruments.items())
        coarse = coarse_control(self.scores, generations, PROMPTS, bootstrap)
        self.controls = pd.concat([coarse, fine_controls(pair_scores, bootstrap)])
        full = self.scores[self.scores.instrument != "second"]
        self.effects = effects(full, generations, self.controls, bootstrap)
        self.agreement = agreement(self.scores, generations, bootstrap)
        self.conditions, self.disturbance = by_condition(generations), disturbance(generations)
        self.evidence = [
            *evidence.coarse_controls(self.controls),
            *(evidence.judges_agree(self.agreement, self.controls) if answer else []),
            *evidence.score_changes(self.effects, self.controls, self.conditions, self.disturbance),
        ]

    def claim(self, claim_id, instrument="classifier"):
        (found,) = [e for e in self.evidence if e.claim_id == claim_id and instrument in e.subject]
        return found

    def verdicts(self, claim_ids, instrument="classifier"):
        return [decide(self.claim(claim_id, instrument))[0] for claim_id in claim_ids.split()]

    def effect(self, contrast, facet="resonance", arm="resonance", instrument="classifier"):
        key = ["contrast", "facet", "arm", "instrument"]
        return self.effects.set_index(key).loc[contrast, facet, arm, instrument]
