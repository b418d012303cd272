import pandas as pd
from job import current_job

from undertone.empathy.situations import usable_situations
from undertone.report.counts import by_status, tally
from undertone.report.tables import COUNTS

with current_job() as job:
    usable = usable_situations(job.read("esconv").situation, job.params.min_words)
    readings = pd.read_parquet(
        list(job.input.activations), columns=["status"], filters=[("layer", "==", 0)]
    )
    replies, completions = job.read("generations"), job.read("completions")
    ablated = replies.intervention == "ablate"
    selections = {
        "ESConv situations dropped as repeats, junk or too short": ~usable,
        **by_status("probe items and completions read", readings.status),
        **by_status("completions", completions.status),
        "completions left out as empty": completions.completion.fillna("") == "",
        **by_status("steered and unsteered replies", replies.status[~ablated]),
        **by_status("ablated replies", replies.status[ablated]),
        **by_status("scores", job.read("scores").status),
        **by_status("scores of control pairs", job.read("pair_scores").status),
    }
    job.write("counts", COUNTS, tally(selections))
