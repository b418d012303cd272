from undertone.runtime.script import current_job

from undertone.stance.analysis.proxies import compare_proxies
from undertone.stance.analysis.tables import PROXIES

with current_job() as job:
    outcomes, items, ratings = map(job.read, ["outcomes", "sample", "ratings"])
    proxies = compare_proxies(
        outcomes, items, ratings, job.params.rater, job.bootstrap("stance_proxies")
    )
    job.write("proxies", PROXIES, proxies)
