"""Have the first predictor answer the items again with each method, built in or the user's."""

from undertone.workflow.script import current_job

from undertone.papers.stance.methods.catalogue import load_methods
from undertone.papers.stance.methods.run import MethodInputs, run_methods
from undertone.papers.stance.prediction import PREDICTIONS, label_bias
from undertone.papers.stance.settings import NoteSettings

with current_job() as job:
    methods = load_methods(job.params.methods, job.files("own_methods"))
    sample, exemplars = job.read("sample"), job.read("exemplars")
    items = sample[sample.item_id.isin(exemplars.item_id)]
    model, notes = job.model(), NoteSettings(**job.params.notes)
    bias = label_bias(model, sample) if job.params.calibrate else None  # from the call cache
    votes = job.read_if_given("other_votes")
    inputs = MethodInputs(items, exemplars, job.read("ratings"), votes, bias)
    job.write("methods", PREDICTIONS, run_methods(model, methods, inputs, notes, job.params.seed))
