"""The threads study's declaration."""

from dataclasses import replace
from functools import partial

from undertone.inputs.general_settings import GeneralSettings
from undertone.inputs.posts.named_columns import NamedColumns
from undertone.inputs.settings import OwnSettings
from undertone.papers.threads.claims import CLAIMS
from undertone.papers.threads.scheme import EVENT_OUT, LAYER, NEGATIVITY, OWN, TAGS
from undertone.papers.threads.settings import ThreadsSettings
from undertone.papers.threads.variants import FORECASTER
from undertone.questions.moves.plan import Plan
from undertone.questions.moves.question import describe_human_labels
from undertone.report.study import Figure, ReportItem, ResultTable, Study


def main_setting(run: GeneralSettings) -> str:
    """Name the split on which effects are computed: the user's, or that which holds out events."""
    return OWN if run.own.threads else EVENT_OUT


def effect_models(run: GeneralSettings) -> list[str]:
    """List the models in which tags are forced, with the one that the report relies on first."""
    return ["c3t"] if run.own.threads_model else [FORECASTER, "c3t"]


def training_seeds(run: GeneralSettings, settings: ThreadsSettings) -> range:
    """List the seeds that C3T is trained with. A saved model has the run's seed alone."""
    return range(run.seed, run.seed + (1 if run.own.threads_model else settings.seeds))


def trains_models(own: OwnSettings) -> bool:
    """Tell whether tree models are trained. With a saved model, a move or an outcome, none is."""
    return not (own.threads_model or own.moves or own.outcome)


def user_plan(own: OwnSettings, settings: ThreadsSettings) -> Plan:
    """Read what a user asks of their threads. The default is the tags' effect on negativity."""
    return Plan.of(own, settings.answers.hops, TAGS, NEGATIVITY)


def columns_to_read(own: OwnSettings, plan: Plan) -> NamedColumns:
    """Add to a plan's columns those of the study that the run uses.

    A table may mean anything by the others.
    """
    used = {
        "split": trains_models(own),
        "sentiment": not own.outcome,
        "source_id": not (own.moves or own.outcome),
        **dict.fromkeys(TAGS, not own.moves),
    }
    extra, unused = ([name for name in used if used[name] == wanted] for wanted in (True, False))
    return plan.columns._replace(extra=extra, unused=unused)


def _report(run: GeneralSettings, settings: ThreadsSettings) -> list[ReportItem]:
    paper = _paper_items(run, settings)
    if not (run.own.moves or run.own.outcome):
        return paper
    needed = ["label_quality"] if user_plan(run.own, settings).supplied else []
    return [replace(item, shown=item.name in needed) for item in paper]


def _paper_items(run: GeneralSettings, settings: ThreadsSettings) -> list[ReportItem]:
    figure = partial(Figure, where={"labeller": settings.labeller.kind})
    scores = partial(
        Figure, where={"labeller": settings.labeller.kind if run.own.threads else LAYER}
    )
    scored = ["graded", "label_quality"]
    comparison = partial(scores, inputs=scored, bootstrap=True, shown=not run.own.threads)
    baselines = {"baselines": settings.baselines}
    runs = [f"{main_setting(run)}/{seed}" for seed in training_seeds(run, settings)]
    post_effects = [f"runs/{effect_models(run)[0]}/{folder}/post_effects" for folder in runs]
    case: list[str | list[str]] = [
        "posts",
        "labels",
        post_effects,
        f"runs/c3t/{runs[0]}/attributions",
    ]
    return [
        Figure(
            "overview",
            ["figures/effects"],
            shown=not run.own.threads,
            title="Each move's effect on later negativity",
        ),
        _conversation("examples", "A thread that turned negative, with its moves"),
        ResultTable("label_quality", title="Table: can the labels be trusted?"),
        Figure("planted", ["planted"], title="Do the methods find effects that were planted?"),
        figure(
            "effects",
            ["effects", "label_quality"],
            title="Do the model and the labels agree on effects?",
        ),
        figure(
            "subgroups",
            ["effects", "label_quality"],
            title="How far does a move reach, and does it matter when and where it is made?",
        ),
        scores(
            "models",
            ["metrics", "label_quality"],
            arguments=baselines,
            title="Does C3T predict better than simpler models?",
        ),
        comparison(
            "ablations",
            arguments={"ablations": settings.ablations},
            title="Which parts of C3T help?",
        ),
        comparison(
            "attribution_depth",
            arguments=baselines,
            title="Does C3T find the source of a deep reply?",
        ),
        comparison("llm_context", title="Does a prompted model gain from seeing the thread?"),
        figure("case", case, title="What does C3T make of one thread?"),
        figure(
            "calibration",
            ["labeller/checks", "calibration"],
            title="Do the labeller's probabilities mean what they say?",
        ),
        ResultTable(
            "counterfactual_term",
            shown="no_counterfactual" in settings.ablations and not run.own.threads,
            title="Table: does the counterfactual term act?",
        ),
        ResultTable("overlap", title="Table: how comparable the posts are"),
        ResultTable("counts", title="Table: what was kept, dropped or unreadable"),
    ]


def _conversation(name: str, title: str) -> ResultTable:
    return ResultTable(name, title=title, layout="conversation", quotes_text=True)


def _workload(run: GeneralSettings, settings: ThreadsSettings) -> dict[str, str]:
    posts = "labeller/posts" if run.own.threads else "posts"
    tables = {"posts": posts, "splits": "splits", "examples": "labeller/examples"}
    return tables if user_plan(run.own, settings).supplied else {}


def _describe_own(run: GeneralSettings, settings: ThreadsSettings) -> list[str]:
    if not (file := run.own.file("threads")):
        return []
    from numpy.random import default_rng  # slow to import

    from undertone.papers.threads.user_posts import read_user_posts

    plan, saved = user_plan(run.own, settings), run.own.threads_model
    columns = columns_to_read(run.own, plan)
    threads = read_user_posts(file, columns, settings.window, default_rng(0), saved).threads
    return [*file.notes, *describe_human_labels(run.own, plan, threads.posts)]


STUDY = Study(
    package=__package__,
    settings=ThreadsSettings,
    claims=CLAIMS,
    report=_report,
    workload=_workload,
    describe_own=_describe_own,
    own_table="threads",
)
