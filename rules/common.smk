"""Names that all rules share."""

from functools import cache

from undertone.workflow.reruns.fingerprint import fingerprint
from undertone.models.hosted.preflight import retirement, run_date
from undertone.workflow.links import as_input
from undertone.workflow.reruns.parameters import model_parameter
from undertone.workflow.preflight import check_run, requirements
from undertone.section import NAME_PATTERN
from undertone.workflow.studies import PAPERS, STUDIES
from undertone.report.study import Figure
from undertone.workflow.successors import describe as describe_successors

RESULTS = SETTINGS.results_dir / SETTINGS.name
CORPORA = RESULTS / "corpora"
FIGURES = RESULTS / "figures"
LOGS = RESULTS / "logs"
ENV = str(ROOT / "envs" / "undertone.yaml")
OWN = SETTINGS.own
BOOTSTRAP = {"seed": SETTINGS.seed, "draws": SETTINGS.bootstrap_draws}

if SETTINGS.replay:
    os.environ.update(HF_HUB_OFFLINE="1")  # jobs inherit it, and do not wait for the Hub


wildcard_constraints:
    model=NAME_PATTERN,
    setting="event_out|in_domain|own",
    seed=r"\d+",


@cache
def code_hash(script, *names):
    """The hash of a script and what it uses of the library, so that an edit reruns its rule.

    `names` are the modules, or `module:name`, that the script imports only as it runs.
    """
    return fingerprint(ROOT / "scripts" / f"{script}.py", names)


def code(script, *names):
    """`code_hash` as a parameter. It is worked out only for the few rules that a run needs."""
    return lambda wildcards: code_hash(script, *names)


@cache
def entry(name):
    """What a model's answers depend on, for `params`."""
    return model_parameter(SETTINGS.model(name))


def named_model(wildcards):
    return entry(wildcards.model)


def planning(step, *arguments):
    """Call the library while the run is planned, so that its errors show without a traceback."""
    try:
        return step(*arguments)
    except InputError as error:
        raise WorkflowError(str(error)) from None


def check_jobs(jobs):
    """Only the jobs that are about to run count, so a finished study needs no key."""
    needed = requirements(jobs, SETTINGS)
    if replaced := SETTINGS.replaced(*SETTINGS.studies):
        logger.warning(describe_successors(replaced))
    planning(check_run, SETTINGS, needed, run_date())
    for model in [] if SETTINGS.replay else needed.hosted:
        if notice := retirement(model, run_date()):
            logger.warning(notice)


def tables_in(folder):
    """`tables("a", "b")` gives a rule the inputs or outputs a and b, at <folder>/a.parquet and so on."""
    return lambda *names: {name: folder / f"{name}.parquet" for name in names}


def input_if_given(path):
    """A user's file as an input, whatever its name holds, or no input for None."""
    return by_content(as_input(path)) if path else []


def verbatim(text):
    """A user's text as a parameter, in which Snakemake would else take braces for wildcards."""
    return lambda wildcards: text


def own_files(*names):
    """Inputs for those of the user's tables that are given."""
    return {name: input_if_given(getattr(OWN, name)) for name in names}


def path_of(study, item):
    """The file that stands for a figure or a table in the report."""
    if isinstance(item, Figure):
        return FIGURES / f"{study}_{item.name}.png"
    return RESULTS / study / f"{item.name}.parquet"


def table_of(study, name):
    """The file of a table that a study's declaration names."""
    folder, _, rest = name.partition("/")
    shared = {"figures": FIGURES / f"{study}_{rest}.parquet", "corpora": CORPORA / f"{rest}.parquet"}
    return shared.get(folder, RESULTS / study / f"{name}.parquet")


# What runs under each study's name: a user's question, the paper, or both, with their settings.
PARTS = {study: planning(SETTINGS.parts, study) for study in STUDIES}
ASKED = {study: asked.settings for study in STUDIES if (asked := SETTINGS.asked(study))}
ANSWERING = [study for study in SETTINGS.studies if study in ASKED]


def modules(study, name):
    """The modules of this name, such as `findings`, in the packages of a study's parts."""
    return list(filter(None, (part.module(name) for part, _ in PARTS[study])))


DECLARED_ITEMS = {
    study: [(part, item) for part, own in parts for item in planning(part.report, SETTINGS, own)]
    for study, parts in PARTS.items()
}
REPORT_ITEMS = {
    study: [path_of(study, item) for _, item in items if item.shown]
    for study, items in DECLARED_ITEMS.items()
}
UNSHOWN_ITEMS = {
    study: [path_of(study, item) for _, item in items if item.made]
    for study, items in DECLARED_ITEMS.items()
}

# A report is sent on, so it holds no path of this machine.
NOT_SHOWN = {"data_dir", "results_dir", "cache_dir", "returned_sheets", "own", "models", "providers"}


def listed_item(study, item):
    return {
        "path": str(path_of(study, item).relative_to(RESULTS)),
        "title": item.title or item.name.replace("_", " ").capitalize(),
        **({} if isinstance(item, Figure) else {"layout": item.layout, "quotes_text": item.quotes_text}),
    }


def about(study):
    """What the study's chapter says of the run, beside its results."""
    others = {*STUDIES, "studies"} - {study} | ({"steering_search"} if not SETTINGS.subject(study) else set())
    return {
        "items": [listed_item(study, item) for _, item in DECLARED_ITEMS[study] if item.shown],
        "subject": SETTINGS.subject(study),
        "own_file": SETTINGS.own_data(study),
        "notice": SETTINGS.notice(study),
        "trial": SETTINGS.trial(study),
        "settings": SETTINGS.model_dump(mode="json", exclude=NOT_SHOWN | others),
    }
