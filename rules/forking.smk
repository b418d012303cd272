"""Whether a run's jobs are forked from a process that has imported their libraries."""

from undertone.workflow.forking.dispatcher import Dispatcher, worth_preloading


def reason_not_to_fork():
    if not SETTINGS.fork_jobs:
        return "fork_jobs is off"
    if sys.platform != "linux":
        return "only on Linux is it safe to fork after importing torch"
    if workflow.non_local_exec or workflow.remote_exec:
        return "they go to a cluster"
    if workflow.deployment_settings.deployment_method:
        return "they have a software environment of their own"
    return None


def if_forked(preload):
    """The resource `preload`. A cluster's jobs have none, as a group's text resources must agree."""
    return None if reason_not_to_fork() else preload


def start_forking(jobs):
    libraries = worth_preloading(job.resources.get("preload") for job in jobs)
    if not (reason := reason_not_to_fork() or (None if libraries else "there are few of them")):
        try:
            atexit.register(Dispatcher(libraries).close)
        except OSError as error:
            reason = f"the temporary folder cannot hold a socket ({error})"
    if reason:
        logger.info(f"Jobs import their libraries themselves: {reason}.")
    else:
        logger.info(f"Jobs are forked with these libraries preloaded: {', '.join(libraries)}.")
