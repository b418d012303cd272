"""Nothing that a person made is lost.

Snakemake deletes an output before it reruns the job, after the job fails, and for
--delete-all-output, and it has no hook for that. All three call one method, so that method first
sets aside what a person has changed.
"""

from snakemake.io import _IOFile
from undertone.files import numbered
from undertone.workflow.reruns.data_files import claim, holds_other_data

REMOVE = _IOFile.remove
GIVEN_FILES = {path.resolve(): key for key, path in OWN.paths()}


async def remove_unless_edited(file, *arguments, **options):
    path, step = Path(file), file.rule
    is_our_output = step and step.script and step.log and Path(step.log[0]).is_relative_to(LOGS)
    if is_our_output and not path.is_relative_to(LOGS):
        for sentence in RECORDS.keep_edited([path]):
            logger.warning(sentence)
    await REMOVE(file, *arguments, **options)


_IOFile.remove = remove_unless_edited


def not_filled_in(path):
    """Where to write a sheet, or a folder of sheets. One that people have worked in is no output."""

    def is_filled(place):
        files = [*place.glob("*.xlsx")] if place.is_dir() else [place]
        return any(RECORDS.is_edited(file, if_unfinished=True) or file.resolve() in GIVEN_FILES for file in files)

    return next(place for place in numbered(path) if not is_filled(place))


def refuse_inputs_that_are_outputs():
    for file, key in GIVEN_FILES.items():
        if file.is_relative_to(RESULTS.resolve()):
            path = RESULTS / file.relative_to(RESULTS.resolve())
            places = list(map(str, [path, *path.parents]))
            if any(step.is_producer(place) for step in workflow.rules for place in places):
                raise WorkflowError(
                    f"own.{key} is {path}, which this run would write anew. Give a copy that lies "
                    "elsewhere, or give the run another name."
                )


def claim_folder():
    is_other = any(map(SETTINGS.own_data, STUDIES)) and holds_other_data(RESULTS, OWN)
    for data in claim(RESULTS, OWN) or ["other data"] * is_other:
        logger.warning(f"{RESULTS} was a run on {data}. This run replaces its results.")
