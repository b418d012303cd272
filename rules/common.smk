"""Names that all rules share."""

from undertone.fingerprint import fingerprint
from undertone.section import NAME_PATTERN

RESULTS = SETTINGS.results_dir / SETTINGS.name
CORPORA = RESULTS / "corpora"
FIGURES = RESULTS / "figures"
LOGS = RESULTS / "logs"
ENV = str(ROOT / "envs" / "undertone.yaml")
BOOTSTRAP = {"seed": SETTINGS.seed, "draws": SETTINGS.bootstrap_draws}


wildcard_constraints:
    model=NAME_PATTERN,
    judge=NAME_PATTERN,
    setting="event_out|in_domain",
    seed=r"\d+",


def code(script):
    """The hash of what a script uses of the library, so that an edit there reruns its rule."""
    return fingerprint(ROOT / "scripts" / f"{script}.py")


def named_model(wildcards):
    return SETTINGS.model(wildcards.model)


def model_threads(wildcards):
    return max(1, workflow.cores // SETTINGS.parallel_models)


def figure(name):
    """A figure's three outputs."""
    suffixes = {"png": "png", "pdf": "pdf", "table": "parquet"}
    return {output: FIGURES / f"{name}.{suffix}" for output, suffix in suffixes.items()}
