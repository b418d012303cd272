import pandas as pd
from job import current_job

from undertone.empathy.situations import usable_situations
from undertone.report.counts import by_status, tally
from undertone.report.tables import COUNTS

with current_job() as job:
    selections = {}
    if job.input.get("esconv"):
        usable = usable_situations(job.read("esconv").situation, job.params.min_words)
        completions = job.read("completions")
        selections = {
            "ESConv situations dropped as repeats, junk or too short": ~usable,
            **by_status("completions", completions.status),
            "completions left out as empty": completions.completion.fillna("") == "",
        }
    paths = [*job.input.activations, *job.input.get("completion_activations", [])]
    readings = pd.read_parquet(paths, columns=["status"], filters=[("layer", "==", 0)])
    replies = job.read("generations")
    ablated = replies.intervention == "ablate"
    selections |= {
        **by_status("readings of activations", readings.status),
        **by_status("steered and unsteered replies", replies.status[~ablated]),
        **by_status("ablated replies", replies.status[ablated]),
        **by_status("scores", job.read("scores").status),
        **by_status("scores of control pairs", job.read("pair_scores").status),
    }
    job.write("counts", COUNTS, pd.concat([job.read_if_given("dropped"), tally(selections)]))
