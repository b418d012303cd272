import atexit
import os
import sys
from pathlib import Path

# Under `module`, the only way to the workflow's own files.
ROOT = Path(str(workflow.current_basedir))
if (LIBRARY := ROOT / "src").is_dir():
    # A checkout's rules use its own library, here and in their jobs, even if another is installed.
    sys.path.insert(0, str(LIBRARY))
    os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [str(LIBRARY), os.getenv("PYTHONPATH")])))

from snakemake.exceptions import WorkflowError
from undertone.errors import InputError
from undertone.models.hosted.preflight import DATE_VARIABLE, run_date
from undertone.workflow.progress import PROGRESS, Run
from undertone.workflow.settings import NAMED_AFTER, load_settings

if Path("config.yaml").exists():

    configfile: "config.yaml"


try:
    # Jobs read the settings again, and inherit the date, on which the preset's models depend.
    os.environ.update({DATE_VARIABLE: run_date().isoformat()})
    SETTINGS = load_settings(ROOT / "presets", config)
except InputError as error:
    raise WorkflowError(str(error)) from None
# Jobs keep to the folder that was chosen here.
config.update({"name": SETTINGS.name, NAMED_AFTER: None})


include: "rules/common.smk"
include: "rules/reruns.smk"
include: "rules/edits.smk"
include: "rules/forking.smk"
include: "rules/resources.smk"
include: "rules/data.smk"


for name in [part.name for parts in PARTS.values() for part, _ in parts]:

    include: f"rules/{name}/main.smk"


include: "rules/figures.smk"
include: "rules/findings.smk"
include: "rules/report.smk"
include: "rules/costs.smk"


refuse_inputs_that_are_outputs()
PROGRESS.results = RESULTS.absolute()


rule all:
    default_target: True
    input:
        REPORT,


onstart:
    check_jobs(workflow.dag.needrun_jobs())
    claim_folder()
    if taken := SETTINGS.taken_folder():
        logger.warning(f"This run is {RESULTS}, as {taken} holds another run.")
    if any(SETTINGS.trial(study) and SETTINGS.own_data(study) for study in SETTINGS.studies):
        logger.warning("The preset sample only tries your file. For answers, name no preset, here or in config.yaml.")
    if SETTINGS.sample_data and "data_dir" in config:
        logger.warning("This run reads the bundled sample, not data_dir. Try preset=laptop.")
    if not workflow.touch:
        start_forking(workflow.dag.needrun_jobs())
    if PROGRESS.on_start:
        PROGRESS.start(Run(workflow, SETTINGS, WORKLOADS, OWN_TABLES))


onsuccess:
    if workflow.touch:
        record_touched(workflow.dag.finished_jobs)
    if not PROGRESS.on_start and any(job.name == "report" for job in workflow.dag.finished_jobs):
        # At exit, so that it is the last line, after Snakemake's own.
        atexit.register(print, f"Report: {REPORT.absolute()}")
