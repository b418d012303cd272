"""What the rules ask of a machine or a cluster. Memory and time grow with each attempt."""

import re

from undertone.inputs.tables.sources import JSON_SUFFIXES, TEXT_SUFFIXES
from undertone.workflow.gpus import visible_gpus
from undertone.models.local.hub import is_on_hub, sources
from undertone.workflow.resources import Needs, halved

CPU_THREADS = 8  # of a model job, on a cluster without GPUs
STUDENT_BYTES = 300_000  # a smaller file, unless it is compressed, cannot hold 30,000 distinct texts
DOWNLOADED = RESULTS / "downloaded" / "{model}"

# Hosted jobs run one at a time, so a provider's limit and the budget need no lock between them.
workflow.register_resource("hosted", 1)
# One job to a GPU, unless --resources or a profile gives another number.
GPUS = visible_gpus()
if workflow.global_resources.get("gpu").value is None and GPUS:
    workflow.register_resource("gpu", len(GPUS))


def cpu_needs(gigabytes=4, minutes=20, preload="tables"):
    """`preload` names the libraries that a local job is forked with: see workflow/forking/."""
    return {
        "mem_mb": lambda wildcards, attempt: 1000 * gigabytes * attempt,
        "runtime": lambda wildcards, attempt: minutes * attempt,
        "gpu": 0,
        "preload": lambda wildcards: if_forked(preload),
    }


def by_wildcard(wildcards):
    """Stands for a model's name in a rule that has one job for each model."""
    return wildcards.model


def models_of(names, wildcards):
    """`names` is a name, a list of them, or `by_wildcard`."""
    names = names(wildcards) if callable(names) else names
    return [SETTINGS.model(name) for name in ([names] if isinstance(names, str) else names)]


def is_hosted(name):
    return SETTINGS.model(name).host is not None


def name_pattern(names, hosted):
    """A rule is local or not as a whole, so one with a job for each model has a hosted twin."""
    return "|".join(re.escape(name) for name in names if is_hosted(name) == hosted) or "(?!)"


def downloaded(names):
    """An input that has the models' files fetched first, and whose age reruns nothing."""
    return ancient(
        lambda wildcards: [
            str(DOWNLOADED).format(model=model.name)
            for model in models_of(names, wildcards)
            if is_on_hub(model)
        ]
    )


def with_student(labeller, table, definitions):
    """The labeller, and its student if the user's table could hold enough texts for one."""
    is_plain = table.suffix.casefold() in (*TEXT_SUFFIXES, *JSON_SUFFIXES)
    is_large = table.stat().st_size >= STUDENT_BYTES / (1 if is_plain else 60)
    is_yes_or_no = any(isinstance(each, str) for each in definitions.values())
    return [labeller, *[OWN.student] * bool(OWN.student and is_large and is_yes_or_no and not is_hosted(labeller))]


def student_entry(wildcards):
    return OWN.student and entry(OWN.student)


def largest(names, wildcards, work="scoring", gpu=True, new_tokens=0):
    gpu_gb = SETTINGS.gpu_memory if gpu else None
    rows = getattr(SETTINGS.batch_size, work)
    needs = [Needs(model, work, gpu_gb, rows, new_tokens) for model in models_of(names, wildcards)]
    return max(needs, key=lambda need: need.working_gb)


def model_threads(names):
    def threads(wildcards):
        needs = largest(names, wildcards)
        if needs.model.host:
            return 1
        if workflow.non_local_exec or workflow.remote_exec:
            return needs.threads if SETTINGS.gpu_memory else CPU_THREADS
        return max(1, workflow.cores // SETTINGS.parallel_models)

    return threads


def model_needs(names, minutes, work="scoring", gpu=True, new_tokens=0):
    """`minutes` are for a model of 8 billion parameters or fewer, at the full corpora's size."""

    def needs(wildcards):
        return largest(names, wildcards, work, gpu, new_tokens)

    def hosted(wildcards):
        return int(needs(wildcards).model.host is not None)

    def gpus(wildcards):
        return 0 if hosted(wildcards) else needs(wildcards).gpus

    def mem_mb(wildcards, attempt):
        return attempt * (4000 if hosted(wildcards) else needs(wildcards).mem_mb)

    def batch_size(wildcards, attempt):
        return halved(getattr(SETTINGS.batch_size, work), attempt)

    def preload(wildcards):
        if GPUS and gpus(wildcards):
            return None  # CUDA does not survive a fork
        return if_forked("tables" if hosted(wildcards) else "models")

    return {
        "hosted": hosted,
        "gpu": gpus,
        "mem_mb": mem_mb,
        "runtime": lambda wildcards, attempt: attempt * needs(wildcards).runtime(minutes),
        "batch_size": batch_size,
        "preload": preload,
        "slurm_partition": lambda wildcards: partition(gpus(wildcards)),
    }


def tree_model_needs(minutes):
    """A tree model on stored embeddings is small, and is no work for a GPU."""
    if SETTINGS.threads.fine_tuning.enabled:
        return model_needs(SETTINGS.threads.encoder, minutes, work="fine_tuning")
    return cpu_needs(gigabytes=8, minutes=minutes, preload="torch")


def partition(gpus):
    """The profile names both among its default resources. Without them SLURM chooses."""
    if (defaults := workflow.resource_settings.default_resources) is None:
        return None
    name = defaults.get("gpu_partition").raw if gpus else None
    name = name or defaults.get("slurm_partition").raw
    return name and str(name).strip("'\"")
