"""Names that all rules share."""

import os
from datetime import date

from undertone.fingerprint import fingerprint
from undertone.models.preflight import check_hosted, retirement
from undertone.section import NAME_PATTERN

RESULTS = SETTINGS.results_dir / SETTINGS.name
CORPORA = RESULTS / "corpora"
FIGURES = RESULTS / "figures"
LOGS = RESULTS / "logs"
ENV = str(ROOT / "envs" / "undertone.yaml")
BOOTSTRAP = {"seed": SETTINGS.seed, "draws": SETTINGS.bootstrap_draws}

# Hosted jobs run one at a time, so a provider's limit and the budget need no lock between them.
workflow.register_resource("hosted", 1)

if SETTINGS.replay:
    os.environ.update(HF_HUB_OFFLINE="1")  # jobs inherit it, and do not wait for the Hub


wildcard_constraints:
    model=NAME_PATTERN,
    judge=NAME_PATTERN,
    setting="event_out|in_domain",
    seed=r"\d+",


def code(script):
    """The hash of what a script uses of the library, so that an edit there reruns its rule."""
    return fingerprint(ROOT / "scripts" / f"{script}.py")


def entry(name):
    """What a model's answers depend on, for `params`."""
    return SETTINGS.model(name).behaviour()


def named_model(wildcards):
    return entry(wildcards.model)


def model_threads(wildcards):
    return max(1, workflow.cores // SETTINGS.parallel_models)


class RoleNeeds:
    """What a rule needs whose model, `name(wildcards)`, may be local or hosted."""

    def __init__(self, name):
        self.name = name

    def hosted(self, wildcards):
        return int(SETTINGS.model(self.name(wildcards)).host is not None)

    def threads(self, wildcards):
        return 1 if self.hosted(wildcards) else model_threads(wildcards)


NAMED = RoleNeeds(lambda wildcards: wildcards.model)


def planning(step, *arguments):
    """Call the library while the run is planned, so that its errors show without a traceback."""
    try:
        return step(*arguments)
    except InputError as error:
        raise WorkflowError(str(error)) from None


def check_hosted_jobs(jobs):
    """Only the jobs that are about to run count, so a finished study needs no key."""
    if SETTINGS.replay:
        return
    names = {job.params.model["name"] for job in jobs if job.params.get("model")}
    models = [SETTINGS.model(name) for name in sorted(names)]
    planning(check_hosted, models, SETTINGS.budget, date.today())
    for model in models:
        if notice := retirement(model, date.today()):
            logger.warning(notice)


def tables_in(folder):
    """`tables("a", "b")` gives a rule the inputs or outputs a and b, at <folder>/a.parquet and so on."""
    return lambda *names: {name: folder / f"{name}.parquet" for name in names}


def figure(name):
    """A figure's three outputs."""
    suffixes = {"png": "png", "pdf": "pdf", "table": "parquet"}
    return {output: FIGURES / f"{name}.{suffix}" for output, suffix in suffixes.items()}
